package lifecycle

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"abikit/core"
	"abikit/core/native"
	"abikit/internal/testkit"
)

func suite(t *testing.T, s system) {
	for name, story := range stories() {
		t.Run(name, func(t *testing.T) { story(newRig(t, s)) })
	}
}

// build returns the macros of a plugin that says all that happens to it.
func build(version string) []string {
	return []string{`ON_LOAD SAY("load ` + version + `")`, `ON_TICK SAY("` + version + ` tick %d", ticks)`, `ON_UNLOAD SAY("unload ` + version + `")`}
}

const unloads = `ON_UNLOAD SAY("unload")`

func stories() map[string]func(*rig) {
	all := map[string]func(*rig){
		"an unload ends the callbacks":               unloadEndsCallbacks,
		"a reload runs new code with fresh globals":  reloadRunsNewCode,
		"a failed reload brings the last build back": failedReloadRestores,
		"a bad file costs no running plugin":         badFileKeepsPlugin,
		"each refusal has its cause":                 refusalsHaveCauses,
		"a fault in an entry point":                  entryPointFaults,
		"a fault on a plugin's own thread":           strayFault,
		"a provider's fault during a load":           providerFaultInLoad,
		"a pointer kept into a crashed plugin":       keptPointer,
		"a wrong thread and a dead handle":           badCalls,
	}
	for _, fault := range []string{"segfault", "wild_argument", "overflow"} {
		all["own "+fault] = func(r *rig) { ownFault(r, fault) }
		all["a provider's "+fault] = func(r *rig) { providerFault(r, fault) }
	}
	return all
}

func unloadEndsCallbacks(r *rig) {
	r.put("a", build("v1")...)
	r.tick()
	r.unload("a")
	r.tick()
	r.expect("a load v1", "a: loaded", "a v1 tick 1", "a unload v1", "a: unloaded")
}

func reloadRunsNewCode(r *rig) {
	r.put("a", build("v1")...)
	r.tick()
	r.take()
	for _, versions := range [][2]string{{"v1", "v2"}, {"v2", "v2"}, {"v2", "v1"}} {
		r.put("a", build(versions[1])...)
		r.tick()
		r.expect("a unload "+versions[0], "a: unloaded", "a load "+versions[1], "a: loaded", "a "+versions[1]+" tick 1")
	}
}

func failedReloadRestores(r *rig) {
	r.put("a", build("v1")...)
	r.tick()
	r.take()
	for load, end := range map[string]string{"return 1": "a: refused declined", "segfault()": "a: crashed"} {
		r.put("a", "ON_LOAD "+load, `ON_TICK SAY("broken tick")`, unloads)
		r.tick()
		r.expect("a unload v1", "a: unloaded", end, "a load v1", "a: loaded", "a: restored", "a v1 tick 1")
	}
	r.put("a", build("v2")...)
	r.expect("a unload v1", "a: unloaded", "a load v2", "a: loaded")
}

func badFileKeepsPlugin(r *rig) {
	r.put("a", `ON_TICK SAY("tick")`)
	r.ok(os.WriteFile(r.path("a"), []byte("half written"), 0o644))
	r.load("a")
	r.tick()
	r.put("a", "MAJOR 2")
	r.tick()
	// Whether the running build is unloaded meanwhile is the host's choice.
	r.lines = slices.DeleteFunc(r.lines, func(line string) bool { return strings.HasSuffix(line, "loaded") })
	r.expect("a: refused bad-file", "a: restored", "a tick", "a: refused wrong-version", "a: restored", "a tick")
}

func refusalsHaveCauses(r *rig) {
	r.put("a", "ON_LOAD return 1", `ON_TICK SAY("tick")`, unloads)
	r.put("b", "MAJOR 2", `ON_LOAD SAY("load")`)
	r.put("c", "INFO NULL")
	testkit.Install(r.t, testkit.C(r.t, "int nothing;"), r.path("d"))
	r.load("d")
	r.tick()
	r.expect("a: refused declined", "b: refused wrong-version", "c: refused declined", "d: refused missing-export")
	if runtime.GOOS == "linux" {
		r.put("e", "ON_LOAD void undefined(void); undefined()")
		r.expect("e: refused missing-symbol")
	}
}

func ownFault(r *rig, fault string) {
	r.put("a", "ON_TICK "+fault+"()", unloads)
	r.put("b", `ON_TICK SAY("tick")`)
	r.tick()
	r.tick()
	r.expect("a: loaded", "b: loaded", "a: crashed", "b tick", "b tick")
	if e := r.last[core.Crashed]; e.Fault == nil || e.Where == "" || e.Caller != "" {
		r.t.Errorf("the event is %+v", e)
	}
	r.put("a", build("v2")...)
	r.tick()
	r.expect("a load v2", "a: loaded", "b tick", "a v2 tick 1")
}

func providerFault(r *rig, fault string) {
	call := r.provider(fault)
	r.put("a", `ON_TICK if (ticks == 1) `+call+`; else SAY("tick %d", ticks)`)
	r.tick()
	r.tick()
	r.expect("a: loaded", "b tick", "b: crashed", "a tick 2")
	if caller := r.last[core.Crashed].Caller; caller != "a" {
		r.t.Errorf("the caller is %q", caller)
	}
}

// The load is left half done, so its plugin cannot run either.
func providerFaultInLoad(r *rig) {
	r.put("a", "ON_LOAD "+r.provider("segfault"), `ON_TICK SAY("tick")`, unloads)
	r.tick()
	r.expect("b: crashed", "a: crashed")
}

func keptPointer(r *rig) {
	r.put("a", "ON_TICK "+r.provider("segfault"))
	for range 4 {
		r.tick()
	}
	last := "a: crashed"
	if r.sparesCallers {
		last = "b: crashed-again"
	}
	r.expect("a: loaded", "b tick", "b: crashed", last)
}

func entryPointFaults(r *rig) {
	r.put("a", "INFO (segfault(), &info)")
	r.put("b", "INFO (void *)16")
	if kind := r.last[core.Crashed].Fault.Kind; kind != native.BadPointer {
		r.t.Errorf("a wild result is a fault of kind %v", kind)
	}
	r.put("c", "ON_LOAD segfault()", `ON_TICK SAY("tick")`, unloads)
	r.put("d", "ON_UNLOAD segfault()", `ON_TICK SAY("tick")`)
	r.unload("d")
	r.tick()
	r.expect("a: crashed", "b: crashed", "c: crashed", "d: loaded", "d: crashed")
}

func strayFault(r *rig) {
	r.put("a", `ON_TICK SAY("tick"); on_thread(wild_argument)`, unloads)
	r.tick()
	r.tick()
	r.expect("a: loaded", "a tick", "a: crashed")
	if where := r.last[core.Crashed].Where; where != core.OffThread {
		r.t.Errorf("it crashed in %q", where)
	}
	r.put("a", build("v2")...)
	r.expect("a load v2", "a: loaded")
}

func badCalls(r *rig) {
	r.put("a", "ON_LOAD SAY_ADDRESS(self); on_thread(call_game_member); on_thread(call_game_member)")
	handle := strings.TrimPrefix(r.lines[0], "a ")
	r.expect("a "+handle, "a: bad-call wrong-thread", "a: loaded")
	r.put("a", "ON_LOAD self = (void *)"+handle+"ull; call_game_member()")
	r.expect("a: unloaded", ": bad-call dead-handle", "a: loaded")
}
