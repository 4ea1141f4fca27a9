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

func settled(t *testing.T, w *Watcher) []string {
	t.Helper()
	paths, err := w.Settled()
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestFilesSettleTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &Watcher{quiet: quiet, touched: map[string]time.Time{}}
		afterHalf := func(want ...string) {
			t.Helper()
			time.Sleep(quiet / 2)
			if got := settled(t, w); !slices.Equal(got, want) {
				t.Fatalf("settled %q, want %q", got, want)
			}
		}
		w.touch("manifest")
		afterHalf()
		w.touch("library")
		afterHalf()
		afterHalf("library", "manifest")

		w.touch("library")
		for range 3 {
			w.touch("log")
			afterHalf()
		}
		w.touch("log")
		afterHalf("library")
		afterHalf("log")
	})
}

func TestTouchIsAChange(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	touched, locked := filepath.Join(dir, "touched"), filepath.Join(dir, "locked")
	for _, path := range []string{touched, locked} {
		must(os.WriteFile(path, nil, 0o666))
		must(os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	}
	w, err := New(dir, time.Second, func(string) bool { return false })
	must(err)
	defer w.Close()
	must(os.Chmod(locked, 0o400))
	must(os.Chtimes(touched, time.Now(), time.Now()))
	var got []string
	for deadline := time.Now().Add(10 * time.Second); got == nil && time.Now().Before(deadline); got = settled(t, w) {
		time.Sleep(quiet / 10)
	}
	if !slices.Equal(got, []string{touched}) {
		t.Errorf("settled %q, want only %q", got, touched)
	}
}
