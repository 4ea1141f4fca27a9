package testkit

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// CommaLocale returns a name for setlocale under which 2.5 is printed as 2,5. On Linux it
// compiles that locale, once, and sets LOCPATH for the rest of the test.
func CommaLocale(t testing.TB) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		return "German"
	}
	const name = "de_DE.UTF-8"
	Need(t, "localedef")
	_, err := os.Stat("/usr/share/i18n/locales/de_DE")
	SkipWithout(t, "locales", err == nil)
	dir := cacheDir(t)
	if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
		staged, err := os.MkdirTemp(dir, "locale")
		check(t, err)
		defer os.RemoveAll(staged)
		run(t, dir, []string{"localedef", "-i", "de_DE", "-f", "UTF-8", staged})
		os.Rename(staged, filepath.Join(dir, name)) // Another test may have been quicker.
	}
	t.Setenv("LOCPATH", dir)
	return name
}
