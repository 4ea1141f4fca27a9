package scratch

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// open fails if anyone has the file open in a way that share does not allow.
func open(path string, share uint32) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, share, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

func hold(path string) (*os.File, error) {
	file, err := open(path, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) { // It is being cleared.
		err = fs.ErrNotExist
	}
	return file, err
}

func removeUnlessHeld(path string) {
	if file, err := open(path, 0); err == nil {
		file.Close()
		os.RemoveAll(path)
	}
}
