//go:build !wine

package lua_test

import (
	"testing"

	"abikit/core/sco/lua"
	"abikit/core/sco/settings"
)

func TestStore(t *testing.T) { check(t, "store.lua") }

func TestMemoryRunsOutInsideHostCalls(t *testing.T) {
	h := start(t, `
		sco.store.put('mb', ('x'):rep(1024):rep(1024))
		local function hoard(get) local t = {} for i = 1, 1e4 do t[i] = get() end end
		local rows = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT zeroblob(1e6) AS b FROM n'
		command('s.absorb', function()
			is('false not enough memory', pcall(hoard, function() return sco.store.get('mb') end))
			is('false not enough memory', pcall(sco.store.sql, rows))
			for i = 1, 30 do assert(#sco.store.get('mb') == 1 << 20) end
		end)
		command('s.hoard', function() local t = {} sco.store.sql(rows, nil, function(row) t[#t + 1] = row end) end)`)
	h.Replies("OK", "s.absorb")
	h.Replies("TOO_MANY not enough memory", "s.hoard")
	h.Expect("[s] error: script disabled: out of memory")
}

func TestRefusedAndDisabledScriptsAreRolledBack(t *testing.T) {
	const write = `assert(sco.store.get('k') == nil and sco.store.begin() and sco.store.put('k', 'v')) `
	h := newHost(t, lua.Options{}).Script("s", write+"error('no')").Start()
	h.Expect("refused s: main.lua:1: no")
	h.Script("s", write+"sco.subscribe('tick', error)", "[settings]", "on = bool")
	h.OK(h.Refresh("s"))
	values := h.Options.Extensions[1].(*settings.Service)
	for range 3 {
		if values.Set("s", "on", "true") == nil {
			t.Fatal("an error ended the transaction")
		}
		h.OK(h.Tick(0))
	}
	h.OK(values.Set("s", "on", "true"))
	h.OK(h.Reload("s"))
}
