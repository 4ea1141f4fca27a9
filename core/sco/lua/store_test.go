package lua_test

import (
	"strings"
	"testing"
	"time"

	"abikit/core/sco/lua"
	"abikit/core/sco/settings"
	"abikit/sdk/go/scoapi"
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

// Each statement runs into the service's own limit, which here is the script's too.
func TestSlowSQLIsStoppedByTheClock(t *testing.T) {
	const endless = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) `
	wantStoppedSQL(t, endless+`SELECT count(*) FROM n`)
	wantStoppedSQL(t, endless+`SELECT i FROM n WHERE i < 0`)
}

func wantStoppedSQL(t *testing.T, sql string) {
	t.Helper()
	h := newHost(t, lua.Options{Time: 100 * time.Millisecond}).Script("s", helpers+`
		command('s.query', function() for i = 1, 3 do sco.store.sql([[`+sql+`]]) end sco.store.get('k') end)`).Start()
	if result, reply := h.Invoke("s.query"); result != scoapi.Crashed || !strings.HasSuffix(reply, "it took over 100ms") {
		t.Errorf("%s: got %v %q", sql, result, reply)
	}
}
