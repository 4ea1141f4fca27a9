package sandbox

import (
	"strings"
	"testing"

	"abikit/sdk/go/cabi"

	"pgregory.net/rapid"
)

// withOriginals returns a state in which same(library, name, arguments) fails
// unless our function and the library's own have the same outcome. arguments is
// a function, so that each gets tables of its own.
func withOriginals(t testing.TB) *State {
	s := newState(t, NewPool(testLimits))
	for name, open := range map[string]cabi.Func{"real_string": lib.openString, "real_table": lib.openTable} {
		s.require(name, open)
	}
	s.SetTop(0)
	mustRun(t, s, `
		local function show(v)
			if type(v) == 'function' then return 'function' end
			if type(v) ~= 'table' then return ('%q'):format(v) end
			local items = {}
			for i = -1, rawlen(v) + 5 do items[i + 2] = show(rawget(v, i)) end
			return '{' .. real_table.concat(items, ',') .. show(rawget(v, 'inner')) .. '}'
		end
		local function outcome(f, name, arguments)
			local args = table.pack(arguments())
			local results = table.pack(pcall(function()
				if name ~= 'gmatch' then return table.pack(f(real_table.unpack(args, 1, args.n))) end
				local all = {}
				for a, b in f(real_table.unpack(args, 1, args.n)) do all[#all + 1] = {a, b} end
				return all
			end))
			-- The wording of these differs between releases of Lua.
			local text = show(results):gsub('capture index %%(%d)[ %a]*', '%1'):gsub('value %(a (%a+)%)[ %a]*', '%1')
			return text .. show(args)
		end
		function same(library, name, arguments)
			local got, want = outcome(_G[library][name], name, arguments), outcome(_G['real_' .. library][name], name, arguments)
			if got ~= want then error(name .. '\ngot  ' .. got:gsub('nil,', '') .. '\nwant ' .. want:gsub('nil,', '')) end
		end`)
	return s
}

func comparePatterns(t rapid.TB, s *State, subject, pattern, replacement string, start int) {
	var failure *Error
	_ = s.Enter(new(Usage), func() {
		s.Compile("compare", []byte(`
			local s, p, r, start = ...
			for _, name in ipairs{'find', 'match', 'gmatch'} do same('string', name, function() return s, p, start end) end
			same('string', 'find', function() return s, p, start, true end)
			same('string', 'gsub', function() return s, p, r end)
			same('string', 'gsub', function() return s, p, {a = r, b = false, [1] = 2.5}, start end)
			same('string', 'gsub', function() return s, p, function(a, b) return b end end)`))
		s.PushString(subject)
		s.PushString(pattern)
		s.PushString(replacement)
		s.PushInt(int64(start))
		failure = s.Run(4, 0)
	})
	if failure != nil {
		t.Fatalf("%q, %q, %q, %d: %v", subject, pattern, replacement, start, failure)
	}
}

func TestPatternsMatchLuasOwn(t *testing.T) {
	s := withOriginals(t)
	made := func(pieces string, most int) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(strings.Split(pieces, "|")), 0, most),
			func(all []string) string { return strings.Join(all, "") })
	}
	subjects := made("a|a|b|B|1| |(|)|-|]|^|%|\x00|\xe9", 10)
	patterns := made("a|a|b|.|.|*|+|-|?|(|)|(.)|(a*)|()|^|$|[|]|[^|[a-b]|[%a-]|%|%a|%A|%d|%S|%p|%1|%2|%b()|%b|%f[%w]|%f|\x00", 6)
	replacements := made("x|%0|%1|%2|%%|%", 2)
	for seed := range 2000 {
		comparePatterns(t, s, subjects.Example(seed), patterns.Example(seed+1e6), replacements.Example(seed+2e6), seed%9-3)
	}
	mustRun(t, s, `
		local all = ''
		for c = 0, 255 do all = all .. string.char(c) end
		for c = 1, 127 do
			local p = '[%' .. string.char(c) .. ']'
			assert(string.gsub(all, p, '') == real_string.gsub(all, p, ''), p)
		end`)
}

func FuzzPatterns(f *testing.F) {
	f.Add("key = value", "^(%w+)%s*=%s*(.-)$", "%2=%1", 1)
	f.Add("f(a(b)c) x", "%f[%a]%a%b()()", "%1", -20)
	f.Add("abab", "(a(b))%1[]-]?", "%", 0)
	f.Add(strings.Repeat("a", 32), strings.Repeat("(a)", 32), "%9", 1)
	f.Add("a", strings.Repeat("()", 33), "", 1)
	f.Fuzz(func(t *testing.T, subject, pattern, replacement string, start int) {
		// Past this, the library's own matcher may not come back.
		repeats := strings.Count(pattern, "*") + strings.Count(pattern, "+") + strings.Count(pattern, "-") + strings.Count(pattern, "?")
		if len(subject) <= 32 && len(pattern) < 100 && len(replacement) < 100 && repeats <= 4 {
			comparePatterns(t, withOriginals(t), subject, pattern, replacement, start)
		}
	})
}

func TestMeteredFunctionsMatchLuasOwn(t *testing.T) {
	s := withOriginals(t)
	tables := []string{
		`{3, 1, 2}`, `{}`, `{'b', 'a', 1}`, `nil`, `setmetatable({3, 1, 2}, {__index = {}})`,
		`setmetatable({inner = {3, 1, 2}}, {
			__len = function(t) return #t.inner end,
			__index = function(t, k) return t.inner[k] end,
			__newindex = function(t, k, v) t.inner[k] = v end})`,
	}
	for name, calls := range map[string][]string{
		"insert": {`T, 9`, `T, 1, 9`, `T, 2, nil`, `T, '2', 9`, `T, 4, 9`, `T, 0, 9`, `T, -1e9, 9`, `T, 1.5, 9`, `T`, `T, 1, 2, 3`},
		"remove": {`T`, `T, 1`, `T, nil`, `T, 4`, `T, 9`, `T, 0`, `T, math.mininteger`, `T, {}`},
		"concat": {`T`, `T, ','`, `T, ',', 2`, `T, ',', 1, 1e9`, `T, ',', 3, 2`, `T, ',', 0`, `T, {}`},
		"unpack": {`T or {}`, `T or {}, 2`, `T or {}, -1, 5`, `T or {}, 1, 1e9`, `T or {}, math.mininteger, math.maxinteger`},
		"move":   {`T, 1, 3, 2`, `T, 2, 3, 1`, `T, 1, 5, 3, {}`, `{7, 8}, 1, 2, 3, T`, `T, 1, 0, 1`, `T, 1`},
		"sort":   {`T`, `T, nil`, `T, function(a, b) return tostring(a) > tostring(b) end`, `T, math.ult`, `T, 1`},
	} {
		for _, call := range calls {
			for _, table := range tables {
				mustRun(t, s, `same('table', '`+name+`', function() local T = `+table+` return `+call+` end)`)
			}
		}
	}
	for _, call := range []string{
		`'rep', function() return 'ab', 3, ','`, `'rep', function() return 12, '2'`, `'rep', function() return 'a', -1`,
		`'rep', function() return 'a'`, `'rep', function() return 'ab', math.maxinteger`,
		`'find', function() return 1234, 3`, `'find', function() return 'a', 'a', math.mininteger`,
		`'match', function() return 'a', 'a', 1.5`, `'gmatch', function() return 'a'`,
		`'gsub', function() return 'a', 'a'`, `'gsub', function() return 'a', 'a', 1`, `'gsub', function() return 'a', 'a', {a = {}}`,
		`'gsub', function() return 'ab', '.', string.upper`, `'gsub', function() return 'a', 'a', function() error('own', 0) end`,
		`'gsub', function() return 'ab', '.', setmetatable({}, {__index = function(_, k) return k .. k end})`,
	} {
		mustRun(t, s, `same('string', `+call+` end)`)
	}
}
