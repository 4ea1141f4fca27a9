package console

import (
	"os"

	"golang.org/x/sys/windows"
)

// keepSignalsAndNewlines lets Ctrl-C stop a plugin that hangs, and has the console
// follow the escape sequences that redraw the prompt.
func keepSignalsAndNewlines(fd int) error {
	if err := addMode(windows.Handle(fd), windows.ENABLE_PROCESSED_INPUT); err != nil {
		return err
	}
	return followEscapes()
}

func followEscapes() error {
	return addMode(windows.Handle(os.Stdout.Fd()), windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
}

func addMode(console windows.Handle, flags uint32) error {
	var mode uint32
	if err := windows.GetConsoleMode(console, &mode); err != nil {
		return err
	}
	return windows.SetConsoleMode(console, mode|flags)
}
