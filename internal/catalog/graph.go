package catalog

import "slices"

// Node is an [*Entry], or a type that embeds one.
type Node interface{ entry() *Entry }

func (e *Entry) entry() *Entry { return e }

// graph holds the After edges among some nodes, by index. Edges that leave
// those nodes are dropped.
type graph struct{ providers, dependents [][]int }

func newGraph[N Node](nodes []N) graph {
	index := make(map[string]int, len(nodes))
	for i, n := range slices.Backward(nodes) { // a built-in, listed first, keeps its id
		index[n.entry().ID] = i
	}
	g := graph{make([][]int, len(nodes)), make([][]int, len(nodes))}
	for i, n := range nodes {
		for _, id := range n.entry().After {
			if provider, ok := index[id]; ok {
				g.providers[i] = append(g.providers[i], provider)
				g.dependents[provider] = append(g.dependents[provider], i)
			}
		}
	}
	return g
}

// sorted puts providers before their dependents. Of those free to go next, the
// earliest does. It leaves out whatever waits on a cycle.
func sorted[N Node](nodes []N) (order []N) {
	g, waiting := newGraph(nodes), make([]int, len(nodes))
	var free []int // in order
	for i := range nodes {
		waiting[i] = len(g.providers[i])
		if waiting[i] == 0 {
			free = append(free, i)
		}
	}
	for len(free) > 0 {
		next := free[0]
		order, free = append(order, nodes[next]), free[1:]
		for _, dependent := range g.dependents[next] {
			waiting[dependent]--
			if waiting[dependent] == 0 {
				at, _ := slices.BinarySearch(free, dependent)
				free = slices.Insert(free, at, dependent)
			}
		}
	}
	return order
}

// shortestCycle returns the shortest chain of requirements that leads from
// start back to it, or nil.
func (g graph) shortestCycle(start int) []int {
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
			if _, seen := cameFrom[provider]; !seen {
				cameFrom[provider] = at
				queue = append(queue, provider)
			}
		}
	}
	return nil
}

func ready[N Node](nodes []N) []N {
	return slices.DeleteFunc(slices.Clone(nodes), func(n N) bool { return n.entry().State != Ready })
}

// LoadOrder returns the ready nodes with providers before their dependents.
// Of those free to go next, the earliest in nodes does.
func LoadOrder[N Node](nodes []N) []N { return sorted(ready(nodes)) }

// Cascade is [Dependents] in load order.
func Cascade[N Node](nodes []N, start, follow func(N) bool) []N {
	return sorted(Dependents(nodes, start, follow))
}

// Dependents returns the nodes that start reports, and all that depend on them directly
// or through others. It passes through the nodes for which follow is true and no others.
func Dependents[N Node](nodes []N, start, follow func(N) bool) (group []N) {
	g, reached := newGraph(nodes), make([]bool, len(nodes))
	var reach func(i int)
	reach = func(i int) {
		reached[i] = true
		for _, dependent := range g.dependents[i] {
			if !reached[dependent] && follow(nodes[dependent]) {
				reach(dependent)
			}
		}
	}
	for i, n := range nodes {
		if start(n) {
			reach(i)
		}
	}
	for i, n := range nodes {
		if reached[i] {
			group = append(group, n)
		}
	}
	return group
}
