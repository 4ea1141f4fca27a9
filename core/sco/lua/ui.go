package lua

import (
	_ "embed"

	"abikit/core/sco/lua/internal/sandbox"
	"abikit/sdk/go/scoapi"
)

//go:embed panel_builder.lua
var panelBuilder []byte

// addUI gives the table on top its widgets and panel_builder, as a host without a user interface has them.
func (s *script) addUI() *sandbox.Error {
	s.pushFuncs(map[string]sandbox.Func{
		"set_panel": s.needsUI, "remove_panel": s.needsUI, "update_nodes": s.needsUI, "remove_nodes": s.needsUI,
		"capabilities": func() int { return s.failure(scoapi.Unavailable, "") },
		"available": func() int {
			s.lua.PushBool(false)
			return 1
		},
	})
	s.lua.SetField("widgets")
	if err := s.lua.Exec("panel_builder", panelBuilder, 1); err != nil {
		return err
	}
	s.lua.SetField("panel_builder")
	return nil
}

func (s *script) needsUI() int { return s.outcome(scoapi.Unavailable) }
