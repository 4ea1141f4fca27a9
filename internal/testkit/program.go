package testkit

import (
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

var programs sync.Map

// Program builds the project's command of that name, as a release is built and
// for the platform under test, and returns its path. Run it with [Command].
func Program(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(cacheDir(t), "bin-"+fingerprint([]byte(root), []string{runtime.GOOS, runtime.GOARCH}), name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	once, _ := programs.LoadOrStore(name, new(sync.Once))
	once.(*sync.Once).Do(func() {
		// The go command leaves an up-to-date program alone, and replaces any other by rename.
		Go(t, root, "build", "-o", path, "./cmd/"+name)
	})
	return path
}

// Go runs the go command in dir, without cgo and for the platform under test.
func Go(t testing.TB, dir string, args ...string) {
	t.Helper()
	run(t, dir, append([]string{"env", "CGO_ENABLED=0", "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "go"}, args...))
}
