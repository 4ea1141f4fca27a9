package facts

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"abikit/internal/spec"
)

// stated is what the spec says of one name, for what C cannot tell us.
type stated struct {
	since        spec.Version
	sig          *spec.Signature
	offset, size int
}

func statements(api *spec.API, target *spec.Target) map[string]stated {
	all, header, layout := map[string]stated{}, path.Base(api.Header), spec.NewLayout(target)
	add := func(container, name string, s stated) {
		if name != "" {
			all[container+" "+name] = s
		}
	}
	var members func(container string, base int, s *spec.Struct)
	members = func(container string, base int, s *spec.Struct) {
		for i, place := range layout.Struct(s).Fields {
			f := s.Fields[i]
			add(container, f.Name, stated{since: f.Since, sig: f.Func(), offset: base + place.Offset, size: place.Size})
			if inner := f.Type.InPlace(); inner != nil {
				members(container+"."+f.Name, base+place.Offset, inner)
			}
		}
	}
	for _, d := range api.Decls {
		own := stated{since: d.Info().Since}
		switch d := d.(type) {
		case *spec.Struct:
			members(d.Name, 0, d)
		case *spec.Enum:
			for _, v := range d.Values {
				add(d.Name, v.Name, stated{since: v.Since})
			}
		case *spec.Alias:
			own.sig = d.Callback()
		case *spec.Export:
			add(header, d.SymbolMacro, own)
			add(header, d.PointerType, own)
			own.sig = d.Func
		}
		add(header, d.Info().Name, own)
	}
	return all
}

// The Go bindings take their offsets and thread checks from this same model.
func TestSpecStatesTheFactsAndNoMore(t *testing.T) {
	_, apis := load(t)
	for _, api := range apis {
		macros := []string{api.MajorMacro, api.MinorMacro, api.VersionMacro, api.MajorOfMacro, api.MinorOfMacro, api.HasMacro, api.ExportMacro}
		for _, target := range spec.Targets {
			rest := statements(api.At(api.newest), target)
			for _, f := range api.facts {
				key := f.container + " " + f.name
				got, ok := rest[key]
				delete(rest, key)
				switch {
				case slices.Contains(macros, f.name):
				case !ok:
					t.Errorf("%s is missing", key)
				case got.since != f.since:
					t.Errorf("%s is since %s, want %s", key, got.since, f.since)
				case f.isMember() && (got.offset != f.offset || got.size != f.size):
					t.Errorf("%s has offset %d and size %d on %s, want %d and %d", key, got.offset, got.size, target, f.offset, f.size)
				case got.sig != nil && got.sig.Thread.String() != f.thread:
					t.Errorf("%s has the thread rule %s, want %s", key, got.sig.Thread, f.thread)
				case got.sig != nil && bare(got.sig.Declare("")) != bare(f.typ):
					t.Errorf("%s is %s, want %s", key, got.sig.Declare(""), f.typ)
				}
			}
			if len(rest) > 0 {
				t.Errorf("%s %s did not have %q", api.Name, api.newest, slices.Sorted(maps.Keys(rest)))
			}
		}
	}
}

var bare = strings.NewReplacer(" ", "", "(*)", "").Replace

func TestReadyUpRefusalsAndNeeds(t *testing.T) {
	s, _ := load(t)
	refusals := map[string]int64{
		"slot_for_steamid": -1, "config_get": -1, "stash_get": -1, "schema_offset": -1, "feature_state": -1, "ev_get_player_slot": -1,
		"license_player_line": -1, "license_stopped": -1, "license_key": -1, "selftest_summary": -1,
		"entity_handle_of": 0xFFFFFFFF, "entity_set_bodygroup_by_name": 1,
	}
	defaults := strings.Fields("ev_get_int ev_get_float ev_get_uint64 ev_get_string")
	engine := strings.Fields(`ev_get_player_controller ev_get_player_pawn schema_offset entity_* econ_attr_set_by_name
		set_round_termination_suppressed workshop_download_progress player_give_item player_change_team player_teleport
		grenade_* engine_feature_available engine_interface surface_* hook_*`)

	functions := 0
	for _, f := range s.API("ru").At(spec.Version{Major: 1, Minor: 22}).Decl("ru_api").(*spec.Struct).Fields {
		sig := f.Func()
		if sig == nil {
			continue
		}
		functions++
		for _, r := range []spec.Refusal{sig.Refused, sig.WrongThread} {
			if r.Int != refusals[f.Name] || (r.Param != nil) != slices.Contains(defaults, f.Name) || r.Computed != (f.Name == "player_language") {
				t.Errorf("%s is refused with %+v", f.Name, r)
			}
		}
		needsEngine := slices.ContainsFunc(engine, func(pattern string) bool {
			matched, _ := path.Match(pattern, f.Name)
			return matched
		})
		if (sig.Needs == "engine") != needsEngine {
			t.Errorf("%s needs %q", f.Name, sig.Needs)
		}
		if want := sig.Thread == spec.AnyThread && f.Name != "post_to_game_thread" && f.Name != "data_dir"; sig.AfterUnload != want {
			t.Errorf("%s: after_unload is %t", f.Name, sig.AfterUnload)
		}
	}
	if functions != 87 {
		t.Errorf("ru_api has %d functions, want 87", functions)
	}
}
