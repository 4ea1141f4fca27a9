package lifecycle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"abikit/core/bind"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
	"abikit/tests/lifecycle/deckapi"
	"abikit/tests/lifecycle/deckhost"
)

// deck is a third party's host. It has no code for blame, withdrawal or rollback.
type deck struct {
	*rig
	host   *bind.Host[string]
	table  *bind.Table
	loaded map[string]*deckhost.Loaded
	beats  []deckapi.BeatFn // all that were ever registered
}

func (d *deck) Say(_ *string, text string) { d.Write([]byte(text)) }

func (d *deck) OnBeat(_ *string, fn deckapi.BeatFn) { d.beats = append(d.beats, fn) }

func (d *deck) path(name string) string { return filepath.Join(d.dir, name+testkit.Ext()) }
func (d *deck) unload(name string)      { d.loaded[name].Unload() }

func (d *deck) load(name string) {
	if l := d.loaded[name]; l != nil {
		l.Reload()
	} else if l, err := deckhost.Load(d.host, d.table, d.path(name), &name); err == nil {
		d.loaded[name] = l
	}
}

func (d *deck) tick() {
	for _, beat := range d.beats {
		withdrawn := beat.Withdrawn()
		if err := beat.Call(d.host.Link); withdrawn != (err == cabi.ErrStopped) {
			d.t.Errorf("a callback gave %v, and Withdrawn %v", err, withdrawn)
		}
	}
}

func TestDeck(t *testing.T) {
	s := system{flag: "-I" + os.Getenv("DECK_INCLUDE"), start: func(r *rig) host {
		d := &deck{rig: r, loaded: map[string]*deckhost.Loaded{}}
		var err error
		d.host, err = deckhost.NewHost(bind.Config[string]{OnEvent: r.heard})
		r.ok(err)
		d.table, err = deckhost.NewAPITable(d.host, d)
		r.ok(err)
		r.t.Cleanup(func() {
			for _, l := range d.loaded {
				l.Unload()
			}
		})
		return d
	}}
	suite(t, s)

	t.Run("a member that outlasts the unload", func(t *testing.T) {
		r := newRig(t, s)
		r.put("a", "ON_LOAD SAY_ADDRESS(self)")
		r.put("a", "ON_LOAD self = (void *)"+strings.TrimPrefix(r.take()[0], "a ")+`ull; SAY("from beyond")`)
		r.expect("a: unloaded", "a from beyond", "a: loaded")
	})
}
