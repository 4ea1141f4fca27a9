//go:build !(windows && amd64)

package native

import "os"

func countThreads() (int, error) {
	tasks, err := os.ReadDir("/proc/self/task")
	return len(tasks), err
}
