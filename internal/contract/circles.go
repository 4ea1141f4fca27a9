package contract

// circles maps records that reach each other to the same one of them, and any other
// to itself. It is Tarjan's walk for strongly connected components.
func circles(records []*Record) map[*Record]*Record {
	order, circle := map[*Record]int{}, map[*Record]*Record{}
	var open []*Record
	var visit func(*Record) int
	visit = func(rec *Record) (oldest int) {
		if order[rec] > 0 {
			return order[rec]
		}
		order[rec] = len(order) + 1
		oldest, open = order[rec], append(open, rec)
		start := len(open) - 1
		for _, v := range rec.Flat() {
			for _, next := range v.reachable() {
				if circle[next] == nil {
					oldest = min(oldest, visit(next))
				}
			}
		}
		if oldest == order[rec] {
			for _, member := range open[start:] {
				circle[member] = rec
			}
			open = open[:start]
		}
		return oldest
	}
	for _, rec := range records {
		visit(rec)
	}
	return circle
}
