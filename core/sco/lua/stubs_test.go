package lua_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"abikit/internal/testkit"
	"abikit/sdk/go/scoapi"
)

func readStubs(t *testing.T) string {
	stubs, err := os.ReadFile(filepath.Join(testkit.Root(), "internal/sdk/parts/sco/lua/sco.lua"))
	if err != nil {
		t.Fatal(err)
	}
	return string(stubs)
}

// The stubs are Lua, so a script can run them beside the real module.
func TestStubsHaveTheModulesMembersAndNoOthers(t *testing.T) {
	start(t, "local real = sco local sco\n"+readStubs(t)+`
		local function compare(path, stub, running)
			assert(type(stub) == type(running), ('%s is a %s in the stubs, and a %s in the host'):format(path, type(stub), type(running)))
			for _, side in ipairs(type(stub) == 'table' and {stub, running} or {}) do
				for name in pairs(side) do compare(path .. '.' .. name, stub[name], running[name]) end
			end
		end
		compare('sco', sco, real)
		compare('Builder', Builder, real.panel_builder.new())`)
}

var (
	stubFunction = regexp.MustCompile(`((?:---.*\n)+)function (\S+)\((.*)\) end`)
	stubParam    = regexp.MustCompile(`---@param ([\w.]+)(\??) (\S+)`)
)

// Each function gets arguments of the types that its stub declares. It must take them, with the
// optional ones or without, and raise if one that is needed has another type.
func TestStubsHaveTheModulesParameters(t *testing.T) {
	samples := map[string]string{
		"string": "'s'", "sco.Event": "'e'", `"info"|"warn"|"error"`: "'warn'", "integer": "1", "sco.Value": "1",
		"sco.Listener": "print", "fun()": "print", "fun(row:": "print", "sco.NewCommand": "{}", "sco.Params": "{}",
	}
	var script strings.Builder
	for _, stub := range stubFunction.FindAllStringSubmatch(readStubs(t), -1) {
		function, params := stub[2], stubParam.FindAllStringSubmatch(stub[1], -1)
		var names, needed, all []string
		for _, p := range params {
			names, all = append(names, p[1]), append(all, samples[p[3]])
			if p[2] == "" && p[1] != "..." {
				needed = append(needed, samples[p[3]])
			}
		}
		if strings.Join(names, ", ") != stub[3] {
			t.Errorf("%s(%s) has the annotations %q", function, stub[3], names)
		}
		if regexp.MustCompile(`^Builder|widgets|hotkey`).MatchString(function) { // see ui.lua
			continue
		}
		fmt.Fprintf(&script, "%s(%s) %[1]s(%[3]s)\n", function, strings.Join(all, ", "), strings.Join(needed, ", "))
		for i := range needed {
			wrong := append([]string(nil), needed...)
			wrong[i] = "true"
			fmt.Fprintf(&script, "is('false bad argument #%d ', pcall(%s, %s))\n", i+1, function, strings.Join(wrong, ", "))
		}
	}
	if calls := strings.Count(script.String(), "\n"); calls < 40 {
		t.Fatalf("made only %d calls", calls)
	}
	start(t, script.String())
}

func TestStubsNameEveryError(t *testing.T) {
	var names []string
	for result := scoapi.Unavailable; result <= scoapi.Failed; result++ {
		names = append(names, `"`+strings.ToLower(result.String())+`"`)
	}
	if want := "---@alias sco.Error " + strings.Join(names, "|") + "\n"; !strings.Contains(readStubs(t), want) {
		t.Errorf("the stubs lack %s", want)
	}
}
