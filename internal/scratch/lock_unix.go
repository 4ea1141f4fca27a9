//go:build unix

package scratch

import (
	"os"

	"golang.org/x/sys/unix"
)

func hold(path string) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	// On a file system without locks this fails, and so does every attempt to clear.
	unix.Flock(int(file.Fd()), unix.LOCK_SH)
	if _, err := os.Lstat(path); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func removeUnlessHeld(path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	if unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		os.RemoveAll(path)
	}
}
