// Package atomicfile replaces files so that a reader, or a crash, sees the old
// contents or the new and never a part.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"abikit/internal/scratch"
)

// Write replaces path with data, creating its folder if need be. An existing
// file keeps its mode, and a symbolic link keeps pointing at it.
func Write(path string, data []byte, perm fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if old, err := os.Stat(path); err == nil {
		perm = old.Mode().Perm()
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	temp, err := scratch.File(dir)
	if err != nil {
		return err
	}
	defer temp.Remove()
	file, err := os.OpenFile(temp.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Chmod(perm), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Path, path)
}
