package ru

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

const (
	maxCvarName    = 63
	maxCvarQueries = 256
	cvarTimeout    = 3 // seconds
)

// cvarQueries waits for the console to print the variables that plugins asked for.
type cvarQueries struct {
	count atomic.Int32 // len(pending), readable without the lock

	mu      sync.Mutex
	pending []*cvarQuery
}

type cvarQuery struct {
	owner    *Plugin
	name     string
	fn       ruapi.CvarFn
	deadline float64
	answered bool
	value    cabi.NullString
}

func (h api) CvarQuery(self *Plugin, name string, fn ruapi.CvarFn) bool {
	if !isName(lower(name), maxCvarName, ".") || h.game.Console == nil || h.cvars.count.Load() >= maxCvarQueries {
		return false
	}
	query := &cvarQuery{owner: self, name: name, fn: fn, deadline: h.clock() + cvarTimeout}
	h.cvars.add(query) // first, because the console may answer at once
	if h.game.Console.Execute(name) {
		return true
	}
	h.cvars.remove(func(q *cvarQuery) bool { return q == query })
	return false
}

// ConsoleOutput shows the host what the game's console printed, which is how
// cvar_query gets its answers. It is safe from any thread.
func (h *Host) ConsoleOutput(text string) {
	if h.cvars.count.Load() == 0 {
		return
	}
	for line := range strings.Lines(text) {
		if name, value, ok := parseCvarAnswer(line); ok {
			h.cvars.answer(name, value)
		}
	}
}

// parseCvarAnswer reads "name = value" or "Unknown command 'name'".
func parseCvarAnswer(line string) (name string, value cabi.NullString, ok bool) {
	line = strings.Trim(line, asciiSpace)
	if rest, unknown := strings.CutPrefix(line, "Unknown command '"); unknown {
		name, _, ok = strings.Cut(rest, "'")
		return name, value, ok
	}
	name, text, ok := strings.Cut(line, " =")
	return name, cabi.Some(strings.TrimLeft(text, " ")), ok && (text == "" || text[0] == ' ')
}

func (c *cvarQueries) add(q *cvarQuery) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending = append(c.pending, q)
	c.count.Add(1)
}

func (c *cvarQueries) answer(name string, value cabi.NullString) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, q := range c.pending {
		if !q.answered && strings.EqualFold(q.name, name) {
			q.answered, q.value = true, value
		}
	}
}

// remove takes out the queries that match, and returns them in the order asked.
func (c *cvarQueries) remove(match func(*cvarQuery) bool) (removed []*cvarQuery) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending = slices.DeleteFunc(c.pending, func(q *cvarQuery) bool {
		if !match(q) {
			return false
		}
		removed = append(removed, q)
		return true
	})
	c.count.Store(int32(len(c.pending)))
	return removed
}

// due takes out the queries that have an answer or have timed out.
func (c *cvarQueries) due(now float64) []*cvarQuery {
	return c.remove(func(q *cvarQuery) bool { return q.answered || now >= q.deadline })
}

func (h *Host) answerCvar(q *cvarQuery) {
	h.call(q.owner, CvarAnswer, Registration{CvarAnswer, q.name}.String(), func() error { return q.fn.Call(h.link, q.name, q.value) })
}
