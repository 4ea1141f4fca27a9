package catalog

import (
	"container/heap"
	"slices"
	"sort"
)

// graph holds the After edges among some entries, by index. Edges that leave
// those entries are dropped.
type graph struct {
	entries    []*Entry
	providers  [][]int
	dependents [][]int
}

func newGraph(entries []*Entry) graph {
	index := make(map[string]int, len(entries))
	for i, e := range slices.Backward(entries) { // a built-in, listed first, keeps its id
		index[e.ID] = i
	}
	g := graph{entries, make([][]int, len(entries)), make([][]int, len(entries))}
	for i, e := range entries {
		for _, id := range e.After {
			if provider, ok := index[id]; ok {
				g.providers[i] = append(g.providers[i], provider)
				g.dependents[provider] = append(g.dependents[provider], i)
			}
		}
	}
	return g
}

// sorted is the stable topological order. It leaves out whatever waits on a cycle.
func (g graph) sorted() []*Entry {
	waiting := make([]int, len(g.entries))
	var free lowestFirst
	for i := range g.entries {
		if waiting[i] = len(g.providers[i]); waiting[i] == 0 {
			heap.Push(&free, i)
		}
	}
	order := make([]*Entry, 0, len(g.entries))
	for free.Len() > 0 {
		i := heap.Pop(&free).(int)
		order = append(order, g.entries[i])
		for _, dependent := range g.dependents[i] {
			if waiting[dependent]--; waiting[dependent] == 0 {
				heap.Push(&free, dependent)
			}
		}
	}
	return order
}

type lowestFirst struct{ sort.IntSlice }

func (h *lowestFirst) Push(i any) { h.IntSlice = append(h.IntSlice, i.(int)) }

func (h *lowestFirst) Pop() any {
	last := h.IntSlice[h.Len()-1]
	h.IntSlice = h.IntSlice[:h.Len()-1]
	return last
}

// components labels each entry with its strongly connected component (Kosaraju).
func (g graph) components() []int {
	const unvisited, unlabelled = -2, -1
	label := slices.Repeat([]int{unvisited}, len(g.entries))
	var finished []int
	var visit func(i int)
	visit = func(i int) {
		if label[i] == unvisited {
			label[i] = unlabelled
			for _, provider := range g.providers[i] {
				visit(provider)
			}
			finished = append(finished, i)
		}
	}
	var mark func(i, root int)
	mark = func(i, root int) {
		if label[i] == unlabelled {
			label[i] = root
			for _, dependent := range g.dependents[i] {
				mark(dependent, root)
			}
		}
	}
	for i := range g.entries {
		visit(i)
	}
	for _, i := range slices.Backward(finished) {
		mark(i, i)
	}
	return label
}

// shortestCycle returns the shortest chain of requirements that leads from
// start back to it, or nil. Keeping to one component makes "no cycle" cheap.
func (g graph) shortestCycle(start int, component []int) []int {
	cameFrom := map[int]int{}
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for _, provider := range g.providers[at] {
			if provider == start {
				cycle := []int{at}
				for at != start {
					at = cameFrom[at]
					cycle = append(cycle, at)
				}
				slices.Reverse(cycle)
				return cycle
			}
			if _, seen := cameFrom[provider]; !seen && component[provider] == component[start] {
				cameFrom[provider] = at
				queue = append(queue, provider)
			}
		}
	}
	return nil
}
