//go:build !linux

package trial

func runningTimers() []string { return nil }
