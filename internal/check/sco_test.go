package check

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"abikit/core/sco/lua"
	"abikit/internal/testkit"
)

const (
	oldAPI = "api = 1.0\n"
	newAPI = "api = 1.1\n"

	scoHarmless = `static sco_result load(void) { return SCO_OK; }`
	provider    = `static sco_result load(void) { static int table; return api->provide_service(self, ID ".table", 1 << 16, &table); }`
	consumer    = `static sco_result load(void) { const void *table; return api->query_service("bank.table", 1 << 16, &table); }`
)

func TestScoPlugins(t *testing.T) {
	const guarded = `COMMAND(boom) { return *(volatile sco_result *)8; } static sco_result load(void) { return add("probe.boom", "warp", boom); }`
	for name, c := range map[string]struct {
		manifest, source, flag string
		options                Options
		verdict                Verdict
		want                   string
	}{
		"an unguarded member": {
			manifest: oldAPI, source: provider,
			verdict: Fail, want: "unguarded-member: declares 1.0 but reads sco_api.provide_service, added in 1.1"},
		"a library newer than its manifest": {
			manifest: oldAPI, source: provider, flag: "-DMINOR=1",
			verdict: Pass, want: "api-mismatch: needs api 1.1"},
		"another plugin's command name": {
			manifest: oldAPI, source: `COMMAND(run) { return SCO_OK; } static sco_result load(void) { add("other.run", 0, run); return SCO_OK; }`,
			verdict: Fail, want: "bad-registration: sco_api.register_command"},
		"a command that fails": {
			manifest: oldAPI, source: `COMMAND(run) { return SCO_FAILED; } static sco_result load(void) { return add("probe.run", 0, run); }`,
			verdict: Pass, want: "self-check-failed: probe.run"},
		"a command whose capability is off": {
			manifest: oldAPI, source: guarded,
			verdict: Pass, want: "not-exercised: needs the capability warp"},
		"a command whose capability is on": {
			manifest: oldAPI, source: guarded, options: Options{Capabilities: []string{"warp"}},
			verdict: Fail, want: "crash: while running probe.boom"},
		"a requirement that nothing provides": {
			manifest: oldAPI + "requires = warp", source: scoHarmless,
			verdict: Pass, want: "assumed-capability: probe requires warp"},
		"a provider whose table is out": {
			manifest: newAPI, source: `static sco_result load(void) { static int table; const void *out;
				api->provide_service(self, "probe.table", 1 << 16, &table); return api->query_service("probe.table", 1 << 16, &out); }`,
			verdict: Pass, want: "retained: by design"},
		"a malformed setting": {
			manifest: oldAPI + "[settings]\nloud = colour", source: scoHarmless,
			verdict: Fail, want: "bad-manifest: line 8"},
		"a plugin that requires itself": {
			manifest: oldAPI + "requires = probe.table", source: scoHarmless,
			verdict: Fail, want: "bad-manifest: probe.table"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := scoNative(t, t.TempDir(), "probe", c.manifest, c.source, cmp.Or(c.flag, "-DMINOR=0"))
			expect(t, checkPath(t, dir, c.options), c.verdict, c.want)
		})
	}
}

func TestRequiredPluginsComeAlong(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	scoNative(t, root, "unrelated", newAPI, `static sco_result load(void) { return *(volatile sco_result *)8; }`)
	scoNative(t, root, "bank", newAPI, provider)
	shop := scoNative(t, root, "shop", newAPI+"requires = bank.table, sco.storage", consumer)
	write(t, filepath.Join(shop, "disabled"), "")
	write(t, filepath.Join(root, "bank", "disabled", "why.txt"), "")
	expect(t, checkPath(t, shop, Options{}), Pass)
	expect(t, checkPath(t, filepath.Join(shop, "main.dll"), Options{}), Pass)

	must(t, os.Remove(filepath.Join(root, "bank", "main.dll")))
	expect(t, checkPath(t, shop, Options{}), Fail, "requirement-failed: it requires bank, which is refused")
}

func TestDataPacks(t *testing.T) {
	t.Parallel()
	expect(t, checkPath(t, filepath.Join(testkit.Root(), "sdk", "examples", "sco", "travel_pack"), Options{}), Pass)
	expect(t, checkPath(t, scoFolder(t, t.TempDir(), "empty", oldAPI+"kind = data"), Options{}), Fail, "bad-content: no file")
}

func TestLua(t *testing.T) {
	testkit.SkipWithout(t, "Lua 5.4", lua.Available() == nil)
	t.Parallel()
	expect(t, checkPath(t, filepath.Join(testkit.Root(), "sdk", "examples", "sco", "doorman"), Options{}), Pass)

	dir := scoFolder(t, t.TempDir(), "probe", oldAPI+"kind = lua\nentry = main.lua")
	write(t, filepath.Join(dir, "main.lua"), "\nsco.subscribe('game.ready', function() local n = nil + 1 end)")
	expect(t, checkPath(t, dir, Options{}), Fail, "script-error: main.lua:2: attempt to perform arithmetic")
	write(t, filepath.Join(dir, "main.lua"), "if then")
	expect(t, checkPath(t, dir, Options{}), Fail, "refused: main.lua:1:")
}
