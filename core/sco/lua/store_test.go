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
			t.Fatal("an error ended a transaction that its entry did not begin")
		}
		h.OK(h.Tick(0))
	}
	h.OK(values.Set("s", "on", "true"))
	h.OK(h.Reload("s"))
}

func TestErrorRollsBackOnlyWhatItsCallbackBegan(t *testing.T) {
	h := start(t, `
		command('s.fail', function() assert(sco.store.begin() and sco.store.put('half', '')) error('no') end)
		command('s.put', function() assert(sco.store.put('later', '')) end)
		command('s.keys', function() return table.concat(sco.store.keys(), ' ') end)
		sco.subscribe('tick', function() assert(sco.store.begin() and sco.store.put('whole', '')) end)
		sco.subscribe('tick', error)
		sco.subscribe('tick', function() assert(sco.store.commit()) end)`)
	h.Replies("BAD_ARG main.lua:2: no", "s.fail")
	h.Expect("[s] error: s.fail: main.lua:2: no\n", "[s] warning: its open transaction was rolled back\n")
	h.Replies("OK", "s.put")
	h.OK(h.Tick(0))
	h.Start().Replies("OK later whole", "s.keys")
}

func TestQueryWhoseRowsDoNotArriveChangesNothing(t *testing.T) {
	start(t, `
		local function count() return sco.store.sql('SELECT count(*) AS n FROM t')[1].n end
		assert(sco.store.exec('CREATE TABLE t AS SELECT value FROM generate_series(1, 1001)'))
		local function tryToDelete()
			is('nil too_many ', sco.store.sql('DELETE FROM t RETURNING value'))
			is('false not enough memory', pcall(sco.store.sql, 'DELETE FROM t WHERE value < 20 RETURNING randomblob(1000000)'))
			is('1001', count())
		end
		tryToDelete()
		assert(sco.store.begin() and sco.store.put('k', 'v'))
		tryToDelete()
		is('true v', sco.store.commit(), sco.store.get('k'))
		is('1000 1', #sco.store.sql('DELETE FROM t WHERE value > 1 RETURNING value'), count())`)
}

// Each statement runs into the service's own limit, which here is the script's too.
func TestSlowSQLIsStoppedByTheClock(t *testing.T) {
	const endless = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) `
	wantStoppedSQL(t, endless+`SELECT count(*) FROM n`)
	wantStoppedSQL(t, endless+`SELECT i FROM n WHERE i < 0`)
	wantStoppedSQL(t, `SELECT instr(printf('%.*c', 8000000, 'a'), printf('%.*c', 4000000, 'a') || 'b')`)
}

func wantStoppedSQL(t *testing.T, sql string) {
	t.Helper()
	h := newHost(t, lua.Options{Time: 100 * time.Millisecond}).Script("s", helpers+`
		command('s.query', function() for i = 1, 3 do sco.store.sql([[`+sql+`]]) end sco.store.get('k') end)`).Start()
	if result, reply := h.Invoke("s.query"); result != scoapi.Crashed || !strings.HasSuffix(reply, "it took over 100ms") {
		t.Errorf("%s: got %v %q", sql, result, reply)
	}
}
