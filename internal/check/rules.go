package check

// Severity is how much a finding matters. Only an error fails a plugin.
type Severity string

// The severities, worst first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Rule is a kind of finding. Its ID never changes.
type Rule struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	Fix      string   `json:"fix,omitempty"`
}

var rules []Rule

func rule(id string, severity Severity, fix string) Rule {
	rules = append(rules, Rule{id, severity, fix})
	return Rule{id, severity, fix}
}

// What the files show.
var (
	buildFailed       = rule("build-failed", Error, "correct what the compiler reports")
	badManifest       = rule("bad-manifest", Error, "correct plugin.ini, or the name of the folder or entry file")
	badContent        = rule("bad-content", Error, "keep the pack's files in its content folders")
	badLibrary        = rule("bad-library", Error, "build a 64-bit shared library, as ru build does, and copy it whole")
	missingExport     = rule("missing-export", Error, `define it with the header's export macro, and in C++ as extern "C"`)
	extraExport       = rule("extra-export", Error, "make them static or hidden, or export only the entry points, as ru build does")
	hostImport        = rule("host-import", Error, "reach the host through its table and link every library that you use; -Wl,--no-undefined enforces it")
	missingDependency = rule("missing-dependency", Error, "link it statically, or ship it beside the plugin")
	pinned            = rule("pinned", Error, "build with -fno-gnu-unique and without -z nodelete, as ru build does")
	unreadableSymbols = rule("unreadable-symbols", Warning, "keep the section headers: use strip, not sstrip")
	assumedCapability = rule("assumed-capability", Warning, "put the plugin that provides it beside this one, or confirm a capability with --cap")
	mayPin            = rule("may-pin", Note, "keep such objects off the game thread")
	newGlibc          = rule("new-glibc", Note, "for older servers, build on a system with glibc "+releaseGlibc)
	sharedRuntime     = rule("shared-runtime", Note, "link releases with -static-libstdc++ -static-libgcc")
	goRuntime         = rule("go-runtime", Note, "")
)

// What a run shows.
var (
	refused           = rule("refused", Error, "correct the cause; ru run shows the plugin's whole log")
	requirementFailed = rule("requirement-failed", Error, "check that plugin first")
	reloadFailed      = rule("reload-failed", Error, "release in unload all that load takes, so that it can run again")
	crash             = rule("crash", Error, "find the line with a debugger on ru run --debug --no-guard")
	uncaught          = rule("uncaught", Error, "catch it, or return a failure; the wrapper only keeps it from ending the host")
	sanitized         = rule("sanitizer", Error, "correct the code at that line; ru run --sanitize shows the whole report")
	exited            = rule("exited", Error, "never end the process: return a failure from the entry point or the command")
	hang              = rule("hang", Error, "return from every call, and wake a thread before joining it; if the plugin is only slow, raise --timeout")
	outputFlood       = rule("output-flood", Error, "do not print in a loop without a limit")
	scriptError       = rule("script-error", Error, "correct the script at that place")
	offThread         = rule("off-thread", Error, "hand the work to the game thread, with post_to_game_thread or run_on_game_thread")
	threadLeft        = rule("thread-left", Error, "stop and join every thread in unload, and before a load returns a failure")
	handlerLeft       = rule("handler-left", Error, "put the previous handler back in unload, or the next such signal runs code that is gone")
	timerLeft         = rule("timer-left", Error, "cancel it in unload, or its signal ends the server")
	stillMapped       = rule("still-mapped", Error, "remove the cause, or each reload leaks the library and skips its destructors")
	badRegistration   = rule("bad-registration", Error, "use a well-formed name that is free; a sco name starts with the plugin's id and a dot")
	scenarioFailed    = rule("scenario-failed", Error, "correct the plugin or the scenario; ru run --script shows the whole output")
	badCall           = rule("bad-call", Warning, "pass the arguments that the header asks for, and make no call after unload")
	selfCheckFailed   = rule("self-check-failed", Warning, "")
	apiMismatch       = rule("api-mismatch", Warning, "give the same version in plugin.ini and sco_plugin_query")
	notExercised      = rule("not-exercised", Note, "turn it on with --cap")
	notProvided       = rule("not-provided", Note, "name the provider too, or the folder that holds both")
	retained          = rule("retained", Note, "")
)

// What only an older core shows.
var (
	unguardedMember = rule("unguarded-member", Error, "test for it with RU_API_HAS or SCO_API_HAS, or declare the newer version")
	unguardedField  = rule("unguarded-field", Error, "test for it with RU_API_HAS_BY_VERSION, or declare the newer version")
	declinesCore    = rule("declines-core", Note, "declare the oldest version that it loads on, and the core will give the reason")
	scenarioDiffers = rule("scenario-differs", Note, "")
)
