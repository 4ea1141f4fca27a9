package watch

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

const quiet = 200 * time.Millisecond

// rig is a watcher of the working folder's "root", on a clock that needs no waiting.
type rig struct {
	*testing.T
	*Watcher
}

func watching(t *testing.T, test func(rig)) {
	t.Chdir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		r := rig{T: t}
		r.write("root/sub/old", "")
		r.Watcher = New(quiet, func(dir string) bool { return filepath.Base(dir) == "skipped" }, "root")
		defer r.Close()
		test(r)
	})
}

func (r rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r rig) write(path, text string) {
	r.must(os.MkdirAll(filepath.Dir(path), 0o755))
	r.must(os.WriteFile(path, []byte(text), 0o644))
}

func (r rig) after(wait time.Duration, want ...string) {
	r.Helper()
	time.Sleep(wait)
	synctest.Wait()
	if got := r.Settled(); !slices.EqualFunc(got, want, func(got, want string) bool { return filepath.ToSlash(got) == want }) {
		r.Fatalf("settled %q, want %q", got, want)
	}
}

func TestFilesSettleTogether(t *testing.T) {
	watching(t, func(r rig) {
		r.write("root/manifest", "")
		r.after(quiet / 2)
		r.write("root/library", "")
		r.after(quiet / 2)
		r.after(quiet / 2)
		r.after(quiet/2, "root/library", "root/manifest")

		r.write("root/library", "new")
		for _, text := range []string{"1", "12", "123", "1234"} {
			r.write("root/log", text)
			r.after(quiet / 2)
		}
		r.write("root/log", "")
		r.after(quiet/2, "root/library")
		r.after(quiet, "root/log")
	})
}

func TestWhatIsAChange(t *testing.T) {
	watching(t, func(r rig) {
		r.must(os.Chmod("root/sub/old", 0o600))
		r.write("root/.hidden", "")
		r.write("root/skipped/file", "")
		r.after(2 * quiet)
		r.must(os.Chtimes("root/sub/old", time.Time{}, time.Unix(1e9, 0)))
		r.after(2*quiet, "root/sub/old")
		r.must(os.Rename("root/sub", "root/moved"))
		r.after(2*quiet, "root/moved", "root/moved/old", "root/sub", "root/sub/old")
		r.must(os.RemoveAll("root"))
		r.after(2*quiet, "root", "root/moved", "root/moved/old")
		r.write("root/again", "")
		r.after(2*quiet, "root", "root/again")

		r.write("outside", "")
		os.Symlink("../outside", "root/link")
		if _, err := os.Stat("root/link"); err != nil { // Wine reports success, and makes none.
			r.Skip("needs symbolic links")
		}
		r.after(2*quiet, "root/link")
		r.write("outside", "edited")
		r.after(2*quiet, "root/link")
	})
}

func TestAnAddedFileMayHaveChangedAlready(t *testing.T) {
	watching(t, func(r rig) {
		for name, age := range map[string]time.Duration{"before": time.Hour, "during": time.Second} {
			r.write(name, "")
			r.must(os.Chtimes(name, time.Time{}, time.Now().Add(-age)))
		}
		r.Add(time.Now().Add(-time.Minute), "before", "during", "absent")
		r.after(2*quiet, "during")
		r.write("absent", "")
		r.after(2*quiet, "absent")
	})
}
