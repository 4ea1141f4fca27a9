package sim

import (
	"errors"

	"abikit/core/sco"
	"abikit/core/sco/content"
)

// services are the sco host's optional packages.
type services struct {
	packs *content.Index
}

func (v *services) plugInto(o *sco.Options, dataDir string) {
	v.packs = new(content.Index)
	o.Packs = v.packs
}

func (v *services) set(plugin, name, value string) error { return errors.New("todo") }

func (v *services) settingNames() []string { return nil }
