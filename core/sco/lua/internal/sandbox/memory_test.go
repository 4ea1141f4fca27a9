package sandbox

import "testing"

const megabyte = `mb = ('x'):rep(1024):rep(1024) `

func TestMemoryErrors(t *testing.T) {
	for _, source := range []string{
		`local t = {} for i = 1, 100 do t[i] = mb .. i end`,
		`local s = mb while true do s = s .. s end`,
		`mb:rep(1000)`,
		`('x'):rep(1 << 30)`,
		`table.concat({mb, mb, mb, mb, mb, mb, mb, mb, mb})`,
		`('x'):rep(20):gsub('.', mb)`,
		`('x'):rep(20):gsub('.', {x = mb})`,
		`local t = {} for i = 1, 100 do t[i] = mb:gsub('^x', '') end`,
		`local t = {} while true do t = {t, {}, {}, {}} end`,
		`local keep, t = {mb .. 1, mb .. 2, mb .. 3, mb .. 4}, {} for i = 1, 2e5 do t[i] = i end`,
		`string.pack('c100000000', '')`,
	} {
		s := newState(t, NewPool(testLimits))
		mustRun(t, s, megabyte)
		if err := run(t, s, source); err == nil || err.Cause != RanOutOfMemory {
			t.Errorf("%s: got %v", source, err)
		}
		mustRun(t, s, `local ok, err = pcall(function() `+source+` end)
			assert(not ok and err == 'not enough memory', err)
			assert(#mb:upper() == #mb)`)
	}
}

func TestCapCountsWhatIsLive(t *testing.T) {
	s := newState(t, NewPool(testLimits))
	mustRun(t, s, megabyte+`kept = {}
		pcall(function() for i = 1, 100 do kept[i] = mb .. i end end)
		assert(#kept == 6, #kept)
		kept[6], kept[5] = nil`)
	// Five of eight megabytes are live, so the collector's own pace would pass the cap.
	for range 30 {
		mustRun(t, s, `
			for i = 1, 5000 do local _ = {i, tostring(i)} end
			for i = 1, 5 do local _ = #mb:upper() + #('%s%d'):format(mb:sub(9e5), i) end`)
		if used := s.memory.used(); used > testLimits.Memory {
			t.Fatalf("%d bytes in use", used)
		}
	}
}

func TestSharedCapCountsWhatIsLive(t *testing.T) {
	p := NewPool(testLimits)
	const fill = `kept = {} pcall(function() for i = 1, 100 do kept[i] = mb .. i end end) `
	a, b, c := newState(t, p), newState(t, p), newState(t, p)
	mustRun(t, a, megabyte+fill+`assert(#kept == 6)`)
	mustRun(t, b, megabyte+fill+`assert(#kept == 6)`)
	mustRun(t, c, megabyte+fill+`assert(#kept == 4, #kept)`)
	mustRun(t, a, `kept = nil`)
	mustRun(t, c, fill+`assert(#kept == 6, #kept)`)
}

func TestAccountMatchesLuasOwn(t *testing.T) {
	s := newState(t, NewPool(testLimits))
	mustRun(t, s, megabyte+`t = {} for i = 1, 1e4 do t[i % 100] = {('x'):rep(i % 50), mb:sub(1, i * (i % 8))} end t = mb:gsub('x$', '')`)
	s.collect()
	const count, countBytes = 3, 4
	want := int64(int32(s.cross(lib.gc, s.l, count)))<<10 + int64(int32(s.cross(lib.gc, s.l, countBytes)))
	if got := s.memory.used(); got != want {
		t.Errorf("the account has %d bytes, Lua %d", got, want)
	}
}
