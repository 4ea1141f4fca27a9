package sandbox

import (
	"errors"
	"strings"
	"testing"
	"time"

	"abikit/core/native"
	"abikit/internal/testkit"
)

// Small caps keep the tests quick. Time is ample, so that only steps stop a script.
var testLimits = Limits{Steps: 1_000_000, Time: time.Minute, Depth: 8, Memory: 8 << 20, TotalMemory: 20 << 20}

func newState(t testing.TB, p *Pool) *State {
	t.Helper()
	testkit.SkipWithout(t, "liblua5.4", Load() == nil)
	module, err := native.NewModule("script")
	if err != nil {
		t.Fatal(err)
	}
	s, err := p.NewState(module)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.Close()
		module.Close()
	})
	return s
}

// run is one entry.
func run(t testing.TB, s *State, source string) (failure *Error) {
	t.Helper()
	if err := s.Enter(new(Usage), func() {
		failure = s.Compile("main.lua", []byte(source))
		if failure == nil {
			failure = s.Run(0, 0)
		}
	}); err != nil && !errors.As(err, &failure) {
		t.Fatal(err)
	}
	return failure
}

func mustRun(t testing.TB, s *State, source string) {
	t.Helper()
	if err := run(t, s, source); err != nil {
		t.Fatalf("%v\nin: %s", err, source)
	}
}

func TestMissingLibrarySaysWhatToInstall(t *testing.T) {
	const want = "scripts need the Lua 5.4 library, and no-such-library was not found: install it"
	if err := load([]string{"no-such-library"}, "install it"); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestEnvironment(t *testing.T) {
	mustRun(t, newState(t, NewPool(testLimits)), `
		local names = {}
		for name in pairs(_G) do names[#names + 1] = name end
		table.sort(names)
		names = table.concat(names, " ")
		assert(names == "_G _VERSION assert error getmetatable ipairs math next pairs pcall rawequal rawget rawlen " ..
			"rawset select setmetatable string table tonumber tostring type utf8 xpcall", names)
		assert(string.dump == nil and ("").dump == nil and _VERSION == "Lua 5.4" and math.type(1 << 62) == "integer")`)
}

func TestMessages(t *testing.T) {
	for source, want := range map[string]string{
		"\ufeff#!/usr/bin/lua\r\n\r\nerror('x')": "main.lua:3: x",
		"x = = 1":                                "main.lua:1: unexpected symbol near '='",
		"\x1bLuaT\x00":                           "attempt to load a binary chunk (mode is 't')",
		"\xff\xfex\x00":                          "main.lua:1: the file is UTF-16; save it as UTF-8",
		"error({})":                              "(error object is a table value)",
		"error()":                                "(error object is a nil value)",
		"error(42)":                              "42",
		"error(('x'):rep(5000), 0)":              strings.Repeat("x", 1024),
		"setmetatable({}, {__gc = false})":       "main.lua:1: bad argument #2 to 'setmetatable' (__gc is not available to scripts)",
		"table.insert({}, 5, 1)":                 "main.lua:1: bad argument #2 to 'insert' (position out of bounds)",
		"\n('x'):find()":                         "main.lua:2: bad argument #1 to 'find' (string expected, got no value)",
		"('x'):match('[a')":                      "main.lua:1: malformed pattern (missing ']')",
		"\nwhile true do end":                    "main.lua:2: ran past its step budget",
		"\n\n(''):rep(1e18)":                     "main.lua:3: ran past its step budget",

		"error(setmetatable({}, {__tostring = function() return 'own' end}))": "own",
		"error(setmetatable({}, {__tostring = error}))":                       "(error object has a __tostring that fails)",
	} {
		if err := run(t, newState(t, NewPool(testLimits)), source); err == nil || err.Message != want {
			t.Errorf("%q: got %v, want %s", source, err, want)
		}
	}
}

func TestRunawaysAreStoppedByTheirSteps(t *testing.T) {
	const helpers = `local function spin() while true do end end
		local huge = {__len = function() return math.maxinteger - 1 end}
		local sparse = {}
		for i = 61, 0, -1 do sparse[1 << i] = 1 end
	`
	for _, source := range []string{
		`spin()`,
		`::again:: goto again`,
		`while true do pcall(spin) end`,
		`pcall(spin) return`,
		`return pcall(spin)`,
		`xpcall(error, spin)`,
		`while true do xpcall(spin, spin) end`,
		`return setmetatable({}, {__index = spin}).x`,
		`return setmetatable({}, {__add = spin}) + 1`,
		`local x <close> = setmetatable({}, {__close = spin}) spin()`,
		`error(setmetatable({}, {__tostring = spin}))`,
		`('a'):rep(40):find(('a?'):rep(40) .. ('a'):rep(40) .. 'b')`,
		`('a'):rep(5000):match('.-.-.-.-b')`,
		`('a'):rep(5000):gsub('a*a*b', '')`,
		`for _ in ('a'):rep(5000):gmatch('(.*)%1b') do end`,
		`('('):rep(1e5):find('%b()')`,
		`local a = ('a'):rep(1000):rep(1000); (a .. a):find(a .. 'b', 1, true)`,
		`('a'):rep(1e4):gsub('()', ('%%'):rep(200))`,
		`('x'):gsub('.', spin)`,
		`(''):rep(math.maxinteger)`,
		`(''):rep('1e18', '')`,
		`table.move({}, 1, math.maxinteger - 1, 2)`,
		`table.move({}, 1, 1e15, 1, setmetatable({}, {__newindex = rawequal}))`,
		`table.move(setmetatable({}, {__index = rawequal}), 1, 1e15, 1, {})`,
		`table.insert(setmetatable({}, huge), 1, nil)`,
		`table.remove(setmetatable({}, huge), 1)`,
		`assert(#sparse > 1e9) table.insert(sparse, 1, 0)`,
		`local t = {} for i = 1, 1e5 do table.insert(t, 1, i) end`,
		`table.concat(setmetatable({}, {__index = table.concat}), '', 1, 1e15)`,
		`table.sort(setmetatable({}, {__len = function() return 1e9 end}), rawequal)`,
		`table.sort({1, 2, 3}, spin)`,
		`local t = {} for i = 1, 1e5 do t[i] = -i end table.sort(t)`,
		`local s, t = ('\0'):rep(1e5), {} for i = 1, 1e4 do t[i] = s end table.sort(t)`,
		`for i = 1, 99e4 do end for i = 1, 10 do table.unpack({}, 1, 1e5) end`,
	} {
		if err := run(t, newState(t, NewPool(testLimits)), helpers+"do end;"+source); err == nil || err.Cause != RanOver || !strings.HasSuffix(err.Message, Overrun) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

// Each of these takes few steps, and minutes.
func TestSlowInstructionsAreStoppedByTheClock(t *testing.T) {
	limits := testLimits
	limits.Time = 20 * time.Millisecond
	const big = `local big = ('\0'):rep(1000):rep(1000) `
	for _, source := range []string{
		big + `local same = big:upper() while true do local _ = big <= same end`,
		big + `while true do local _ = big .. big end`,
		`local function down() xpcall(down, down) down() end down()`,
		big + `while true do big:byte(1, 5e4) end`,
		big + `getmetatable('').__close = utf8.len
			local function down(n) local a <close> = big if n > 0 then down(n - 1) end error(nil) end down(5e4)`,
		big + `local same = big:upper() while true do local _ = big == same end`,
		`local digits = ('1'):rep(1000):rep(1000) while true do local _ = digits + 0 end`,
		`local t = {} for i = 1, 1e5 do t[i * ((1 << 17) - 1)] = true end while true do local _ = t[(1 << 17) - 1] end`,
		`local t = {} for i = 1, 1e5 do t[i] = i end for i = 1, 1e5 do t[i] = nil end while true do next(t) end`,
		`local x return x` + strings.Repeat(` or x`, 200_000),
		`while true do` + strings.Repeat(` if x then break end`, 30_000) + ` end`,
		`local x if x then` + strings.Repeat(` elseif x then`, 70_000) + ` end`,
	} {
		if err := run(t, newState(t, NewPool(limits)), source); err == nil || err.Cause != RanOver || !strings.HasSuffix(err.Message, "it took over 20ms") {
			t.Errorf("%.200s: got %v", source, err)
		}
	}
}

func TestBudgetIsFreshForEachEntryAndSharedInside(t *testing.T) {
	p := NewPool(testLimits)
	outer, inner, idle := newState(t, p), newState(t, p), newState(t, p)
	const work = `for i = 1, 600000 do end`
	mustRun(t, outer, work)
	mustRun(t, outer, work)
	var innerErr *Error
	outer.PushFunc(func() int {
		innerErr = run(t, inner, work)
		return 0
	})
	outer.SetGlobal("invoke")
	outerErr := run(t, outer, work+` pcall(invoke)`)
	if innerErr == nil || innerErr.Cause != CutShort || outerErr == nil || outerErr.Cause != RanOver {
		t.Errorf("inner: %v; outer: %v", innerErr, outerErr)
	}
	mustRun(t, idle, work)
	mustRun(t, inner, work)
}

func TestDeepRecursionIsAnOrdinaryError(t *testing.T) {
	limits := testLimits
	limits.Memory, limits.TotalMemory, limits.Steps = 128<<20, 128<<20, 1e7
	for _, source := range []string{
		`local function f() return 1 + f() end f()`,
		`local function f() return (('x'):gsub('.', f)) end f()`,
		`local t = setmetatable({}, {}) getmetatable(t).__index = function(t, k) return t[k] end return t.x`,
		`local function f() table.sort({1, 2}, f) end f()`,
		`return ` + strings.Repeat("(", 1e4),
		`('a'):rep(300):match(('a?'):rep(300))`,
	} {
		s := newState(t, NewPool(limits))
		if err := run(t, s, source); err == nil || err.Cause != Raised {
			t.Errorf("%.80s: got %v", source, err)
		}
		mustRun(t, s, `assert(#('x'):rep(3) == 3)`)
	}
}
