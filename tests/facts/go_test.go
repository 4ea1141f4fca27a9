package facts

import (
	"bytes"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
	"abikit/sdk/go/scoapi"
)

// goStruct is the Go form of a C struct.
type goStruct interface {
	Write(p cabi.Address, size int, arena *cabi.Arena)
}

var goStructs = map[string]goStruct{
	"ru_command_ctx": &ruapi.CommandCtx{}, "ru_tick_info": &ruapi.TickInfo{}, "ru_event": &ruapi.Event{},
	"ru_player": &ruapi.Player{}, "ru_grenade_spawn": &ruapi.GrenadeSpawn{}, "ru_plugin_info": &ruapi.PluginInfo{},
	"ru_fleet_status": &ruapi.FleetStatus{}, "ru_fleet_msg": &ruapi.FleetMsg{}, "ru_match_status": &ruapi.MatchStatus{},
	"ru_match_player_stats": &ruapi.MatchPlayerStats{}, "ru_match_map_info": &ruapi.MatchMapInfo{},
	"sco_arg": &scoapi.Arg{}, "sco_arg_def": &scoapi.ArgDef{}, "sco_command": &scoapi.Command{},
	"sco_plugin_info": &scoapi.PluginInfo{}, "sco_settings_changed": &scoapi.SettingsChanged{}, "sco_sql_value": &scoapi.SQLValue{},
	"sco_content_item": &scoapi.ContentItem{},
}

var goClients = map[string]any{
	"ru_api": ruapi.NewAPI, "ru_fleet_v1": ruapi.NewFleetV1, "ru_match_v1": ruapi.NewMatchV1, "ru_whitelist_v1": ruapi.NewWhitelistV1,
	"ru_selftest_iface_v1": ruapi.NewSelftestIfaceV1, "ru_plugin_needs_iface_v1": ruapi.NewPluginNeedsIfaceV1,
	"ru_essentials_v1": ruapi.NewEssentialsV1, "ru_help_v1": ruapi.NewHelpV1, "ru_hud_v1": ruapi.NewHUDV1, "ru_mapvote_v1": ruapi.NewMapvoteV1,
	"ru_playersettings_v1": ruapi.NewPlayersettingsV1, "ru_practice_v1": ruapi.NewPracticeV1, "ru_skins_v1": ruapi.NewSkinsV1,
	"sco_content_v1": scoapi.NewContentV1, "sco_api": scoapi.NewAPI, "sco_settings_v1": scoapi.NewSettingsV1, "sco_storage_v1": scoapi.NewStorageV1,
}

func sameName(c string) func(string) bool {
	return func(goName string) bool { return strings.EqualFold(goName, strings.ReplaceAll(c, "_", "")) }
}

// fill gives v a value with no zero in it.
func fill(v reflect.Value) {
	switch {
	case v.CanInt():
		v.SetInt(-1)
	case v.CanUint():
		v.SetUint(1<<64 - 1)
	case v.CanFloat():
		v.SetFloat(-1.1)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString(strings.Repeat("x", 2000))
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i))
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	}
}

// Each field of a Go struct, alone, is written over bytes that are marked, and must
// change those that the facts give it.
func TestGoStructsPutEachFieldInItsPlace(t *testing.T) {
	const mark = 0xa5
	var arena cabi.Arena
	defer runtime.KeepAlive(&arena)
	sizes, checked := map[string]int{}, 0
	for _, f := range readFacts(t) {
		if f.kind == "struct" {
			sizes[f.name] = f.size
			if goStructs[f.name] == nil && goClients[f.name] == nil {
				t.Errorf("%s has no Go form", f.name)
			}
		}
		zero := goStructs[f.container]
		if f.kind != "field" || zero == nil {
			continue
		}
		value := reflect.New(reflect.TypeOf(zero).Elem())
		field := value.Elem().FieldByNameFunc(sameName(f.name))
		if !field.IsValid() { // a size, a length, padding, a context or a union
			continue
		}
		write := func(v goStruct) []byte {
			size := sizes[f.container]
			data := bytes.Repeat([]byte{mark}, size+8)
			v.Write(cabi.Lend(&arena, data), size, nil)
			if bytes.Count(data[size:], []byte{mark}) != 8 {
				t.Errorf("%s is written past its %d bytes", f.container, size)
			}
			return data
		}
		fill(field)
		before, after := write(zero), write(value.Interface().(goStruct))
		own, end := after[f.offset:f.offset+f.size], f.offset+f.size
		switch isPointer := strings.Contains(f.typ, "*"); {
		case slices.Contains(own, mark):
			t.Errorf("%s.%s does not fill its %d bytes at %d", f.container, f.name, f.size, f.offset)
		case isPointer: // without an arena, it is NULL whatever it holds
		case bytes.Equal(own, before[f.offset:end]) || !bytes.Equal(after[:f.offset], before[:f.offset]):
			t.Errorf("%s.%s is not at offset %d", f.container, f.name, f.offset)
		}
		checked++
	}
	if checked < 95 {
		t.Errorf("checked only %d fields", checked)
	}
}

// recorder is a bridge that notes the last call instead of making it.
type recorder struct {
	cabi.Arena
	fn    cabi.Func
	shape cabi.Shape
}

func (r *recorder) Call(fn cabi.Func, shape cabi.Shape, _ *cabi.Args) (cabi.Word, error) {
	r.fn, r.shape = fn, shape
	return 0, nil
}
func (*recorder) Export(cabi.Shape, cabi.Word, cabi.Handler) (cabi.Func, error) { return 1, nil }
func (*recorder) Thread() uintptr                                               { return 0 }
func (*recorder) Find(cabi.Func, string) cabi.Func                              { return 0 }
func (*recorder) Retire(cabi.Func)                                              {}

// Each slot of the table holds its own offset, so a client's call shows which it used.
// The host's thunks are generated from the same slots.
func TestGoClientsCallEachSlotWithItsSignature(t *testing.T) {
	bridge := new(recorder)
	link := cabi.NewLink(bridge, cabi.Version{})
	checked := 0
	for _, f := range readFacts(t) {
		if f.kind != "function" {
			continue
		}
		table := bridge.Alloc(f.offset + f.size + 24)
		cabi.Store(table, uint32(f.offset+f.size))
		cabi.Store(table+cabi.Address(f.offset), cabi.Func(f.offset))
		client := callWith(reflect.ValueOf(goClients[f.container]), link, table)[0]
		*bridge = recorder{Arena: bridge.Arena}
		for method := range client.Type().Methods() {
			if sameName(f.name)(method.Name) {
				callWith(client.Method(method.Index))
			}
		}
		if want := shapeOf(f.typ); bridge.fn != cabi.Func(f.offset) || bridge.shape != want {
			t.Errorf("%s.%s calls slot %d as %+v, want %d as %+v", f.container, f.name, bridge.fn, bridge.shape, f.offset, want)
		}
		checked++
	}
	if checked < 87+15 {
		t.Errorf("checked only %d functions", checked)
	}
}

// callWith calls fn with the given arguments, and zero values for the rest.
func callWith(fn reflect.Value, given ...any) []reflect.Value {
	args := make([]reflect.Value, fn.Type().NumIn())
	for i := range args {
		args[i] = reflect.Zero(fn.Type().In(i))
		if args[i].Kind() == reflect.Func { // a nil callback would be refused
			args[i] = reflect.MakeFunc(args[i].Type(), func([]reflect.Value) []reflect.Value { return nil })
		}
		if i < len(given) {
			args[i] = reflect.ValueOf(given[i])
		}
	}
	return fn.Call(args)
}

// shapeOf reads a C type such as "double (*)(ru_plugin* self, double def)".
func shapeOf(signature string) (shape cabi.Shape) {
	result, params, _ := strings.Cut(strings.TrimSuffix(signature, ")"), " (*)(")
	shape.FloatResult = result == "double"
	for param := range strings.SplitSeq(params, ", ") {
		if strings.HasPrefix(param, "double ") || strings.HasPrefix(param, "float ") {
			shape.Floats |= 1 << shape.Params
		}
		if param != "void" {
			shape.Params++
		}
	}
	return shape
}
