package lua_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"abikit/core/sco"
	"abikit/core/sco/lua"
	"abikit/core/sco/storage"
	"abikit/internal/testkit/scotest"
)

// slowHost allows scripts a second, and lets their function stall() take as long as it is told.
func slowHost(t *testing.T, stall time.Duration) *scotest.Host {
	h := newHost(t, lua.Options{Time: time.Second})
	h.Options.Extensions = []sco.Extension{storage.New(t.TempDir(), storage.Options{TimeLimit: stall})}
	return h
}

const stall = helpers + `function stall() sco.store.sql('WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n') end `

func TestTasksOfOneFrameShareTheTimeLimit(t *testing.T) {
	h := slowHost(t, 100*time.Millisecond).Script("s", stall+`
		for i = 1, 16 do sco.run_on_game_thread(function() stall() stall() print('task', i) end) end`).Start()
	h.OK(h.Tick(0))
	if strings.Contains(h.Logged(), "task\t8") {
		t.Errorf("the frame went on:\n%s", h.Logged())
	}
	h.Expect("[s] error: script disabled: ")
}

func TestSlowestScriptPaysForASlowFrame(t *testing.T) {
	h := slowHost(t, 100*time.Millisecond)
	for id, stalls := range map[string]int{"a": 9, "b": 2, "c": 2} {
		h.Script(id, stall+fmt.Sprintf(`sco.subscribe('tick', function() for i = 1, %d do stall() end print('ticked') end)`, stalls))
	}
	h.Start()
	h.OK(h.Tick(0))
	h.Expect("[a] error: script disabled: ")
	h.OK(h.Tick(0))
	h.Expect("[b] ticked\n[c] ticked\n")
}

func TestTimeIsFreshForEachFrameAndBetweenFrames(t *testing.T) {
	h := slowHost(t, 100*time.Millisecond).Script("s", stall+`
		local function twice() stall() stall() end
		sco.subscribe('tick', twice)
		command('s.run', twice)`).Start()
	for range 7 {
		h.OK(h.Tick(0))
	}
	for range 7 {
		h.Replies("OK", "s.run")
	}
}

func TestFrameSpentWaitingIsLogged(t *testing.T) {
	h := slowHost(t, 1100*time.Millisecond).Script("s", stall+`sco.run_on_game_thread(stall)`).Start()
	h.OK(h.Tick(0))
	h.Expect("[s] warning: it held up one frame for ")
}
