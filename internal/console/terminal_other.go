//go:build !linux && !windows

package console

// keepSignalsAndNewlines has nothing to do where no plugin can be hosted.
func keepSignalsAndNewlines(int) error { return nil }

func followEscapes() error { return nil }
