package console

import "golang.org/x/sys/unix"

// keepSignalsAndNewlines undoes two parts of raw mode: Ctrl-C must still stop a
// plugin that hangs, and a plugin's own printf must still start its lines at the margin.
func keepSignalsAndNewlines(fd int) error {
	mode, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err != nil {
		return err
	}
	mode.Lflag |= unix.ISIG
	mode.Oflag |= unix.OPOST
	return unix.IoctlSetTermios(fd, unix.TCSETS, mode)
}

func followEscapes() error { return nil }
