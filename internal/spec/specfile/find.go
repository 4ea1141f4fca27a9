package specfile

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Find returns the spec of the project that dir is in: the first abi.yaml or
// spec/abi.yaml in dir or above it, up to the top of a git checkout. The path
// is relative if dir is. If there is none, the error is [fs.ErrNotExist].
func Find(dir string) (string, error) {
	for {
		for _, name := range []string{"abi.yaml", "spec/abi.yaml"} {
			file := filepath.Join(dir, name)
			if info, err := os.Stat(file); err == nil && !info.IsDir() {
				return file, nil
			}
		}
		abs, err := filepath.Abs(dir)
		if err != nil {
			return "", err
		}
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || filepath.Dir(abs) == abs {
			return "", fs.ErrNotExist
		}
		dir = filepath.Join(dir, "..")
	}
}

// Root returns the folder that the [Output] paths of a spec file start from: the
// one that holds it or, if that is named spec, the one above.
func Root(file string) string {
	dir := filepath.Dir(file)
	if abs, err := filepath.Abs(dir); err == nil && filepath.Base(abs) == "spec" {
		return filepath.Join(dir, "..")
	}
	return dir
}
