package native

import "runtime/metrics"

// ForeignThreads counts the process's threads that this Go runtime did not start.
// Other code than a plugin's may have some, so compare with an earlier count. A
// thread may still be counted for a moment after it was joined.
func ForeignThreads() (int, error) {
	for {
		before := goThreads()
		all, err := countThreads()
		if err != nil || goThreads() == before {
			return max(0, all-before), err
		}
	}
}

func goThreads() int {
	sample := []metrics.Sample{{Name: "/sched/threads/total:threads"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
