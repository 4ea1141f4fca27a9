package contract

import (
	"fmt"
	"testing"

	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
)

// sample finds the contracts of a spec by their names.
type sample struct{ *API }

func (s sample) call(subject string) *Call {
	return lists.Find(append(s.Exports, s.Functions...), func(c *Call) bool { return c.Subject == subject })
}

func (s sample) record(name string) *Record {
	return lists.Find(s.Records, func(r *Record) bool { return r.Name == name })
}

func subject(c *Call) string      { return c.Subject }
func recordName(r *Record) string { return r.Name }
func ruleOf(c Check) Rule         { return c.Rule }

func factors(f Factor) string {
	return fmt.Sprint(f.Name, [...]string{" beside", " at creation", " around"}[f.Source])
}

func TestLifeFromAnEntryVariable(t *testing.T) {
	s := sample{Of(spectest.Chime(t)).APIs[0]}
	expect(t, []*Call{s.Load, s.Unload}, subject, "chime_plugin_entry.init", "chime_plugin_entry.deinit")
	spectest.Expect(t, "the start", fmt.Sprint(s.Startable, s.Loadable, s.Required, s.Load.Args[0].Supply == LibraryPath), "true false [chime_entry] true")
	spectest.Expect(t, "the version", s.Entry.Gate.In.Name+"."+s.Entry.Gate.Minor.Name, "version.minor")

	expect(t, s.call("chime_plugin_entry.get_factory").Result.Extensions, recordName, "chime_factory")
	spectest.Expect(t, "the factory's provider", s.record("chime_factory").Provider, spec.PluginSide)
	describe, create := s.call("chime_factory.describe"), s.call("chime_factory.create")
	spectest.Expect(t, "what counts the list", describe.Lists.Counted, s.call("chime_factory.count"))
	spectest.Expect(t, "where the id comes from", create.Args[2].From, s.record("chime_descriptor").Members[0])
	spectest.Expect(t, "how long the host's table lasts", create.Args[1].Lasts, spec.ForObject)

	plugin := create.Owner()
	spectest.Expect(t, "the plugin's table", plugin.Table, s.record("chime_plugin"))
	expect(t, []*Call{plugin.Stages[0].Start, plugin.Stages[1].Start, plugin.Stages[1].Stop, plugin.Destroy}, func(c *Call) string { return c.Name }, "init", "activate", "deactivate", "destroy")
	expect(t, []*Call{create, s.call("chime_plugin_params.count"), s.call("chime_host_log.log")}, func(c *Call) ThisFrom { return c.ThisFrom }, FromTable, FromLookup, FromLookup)
}

func TestNamedThreads(t *testing.T) {
	s := sample{Of(spectest.Chime(t)).APIs[0]}
	expect(t, s.call("chime_host.request_restart").Checks, ruleOf, LiveObject, OnMainThread)
	expect(t, s.call("chime_host_meter.report").Checks, ruleOf, LiveObject, OnThread)
	expect(t, s.call("chime_host_log.log").Checks, ruleOf, LiveObject, NotNull)
	spectest.Expect(t, "the thread of process", s.call("chime_plugin.process").Thread, s.Threads[1])
}

func TestVariants(t *testing.T) {
	s := sample{Of(spectest.Chime(t)).APIs[0]}
	event := s.call("chime_output_events.push").Args[1]
	spectest.Expect(t, "the shape", event.Shape, Variant)
	expect(t, event.Checks, ruleOf, NotNull, WellFormed)
	expect(t, event.Reached().Variants, recordName, "chime_note_event", "chime_param_event", "chime_text_event")
	expect(t, s.record("chime_note_event").Conditions, func(c Condition) string { return fmt.Sprint(c.Field.Name, c.Cases) }, "space[0]", "type[CHIME_NOTE_ON CHIME_NOTE_OFF]")
}

func TestLifeOfHandles(t *testing.T) {
	s := sample{Of(spectest.Rack(t)).APIs[0]}
	spectest.Expect(t, "the start", fmt.Sprint(s.Startable, s.Required), "true [rack_init rack_deinit rack_describe]")
	expect(t, s.Objects, func(o *Object) string { return o.Name + " " + o.Provider.String() }, "rack_map_handle host", "rack_unit plugin", "rack_descriptor plugin", "rack_filter plugin")
	describe, connect := s.call("rack_describe"), s.call("rack_descriptor.connect")
	spectest.Expect(t, "the list's index", describe.Lists, describe.Args[0])
	spectest.Expect(t, "connect", fmt.Sprint(connect.Lists == nil, connect.Indexes[0].Below.Name, connect.Args[2].Shape == Buffer, connect.Args[2].Lasts), "trueport_counttrue replaced")
	expect(t, []*Call{connect, s.call("rack_state.save"), s.call("rack_map.map")}, func(c *Call) ThisFrom { return c.ThisFrom }, FromCaller, FromCaller, FromField)
	features := s.call("rack_descriptor.instantiate").Args[2]
	spectest.Expect(t, "the features' shape", features.Shape, List)
	expect(t, features.Reached().Members[1].Extensions, recordName, "rack_map")
}

func TestBuffers(t *testing.T) {
	s := sample{Of(spectest.Rack(t)).APIs[0]}
	pixels := s.call("rack_checksum").Args[0]
	expect(t, pixels.Extent.Factors, factors, "w beside", "h beside")
	spectest.Expect(t, "the constant", pixels.Extent.Constant, 4)
	expect(t, pixels.Checks, ruleOf, ExtentFits)
	apply := s.call("rack_filter_apply")
	expect(t, apply.Args[2].Extent.Factors, factors, "width at creation", "height at creation")
	spectest.Expect(t, "what a filter remembers", len(apply.This.Object.Remembered), 2)
	expect(t, s.call("rack_mix").Args[0].Elem.Extent.Factors, factors, "frames beside")
	expect(t, s.call("rack_filter_set").Args[1].Choices, func(v *Value) Shape { return v.Shape }, Number, Struct, Text)
	spectest.Expect(t, "who frees the name", s.call("rack_filter_name").Args[1].Elem.Free, s.call("rack_free"))
	saved := s.call("rack_state.save").Result
	spectest.Expect(t, "libc frees the state, and nothing else ends it", saved.FreeLibc && saved.Lasts == spec.LifetimeUnstated, true)

	channels := sample{Of(spectest.Chime(t)).APIs[0]}.record("chime_output").Members[0]
	expect(t, channels.Elem.Extent.Factors, factors, "frames around")
	expect(t, []*Value{channels, channels.Elem}, func(v *Value) spec.Dir { return v.Dir }, spec.In, spec.Out)
}
