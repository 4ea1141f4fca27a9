// Package sanitizer lets a process host plugins that were built with -fsanitize, and
// reads what the sanitizers report.
//
// A sanitizer's run-time library must be in a process from its start. [Runtimes] finds
// those that a plugin links, and [Environ] starts a process with them.
package sanitizer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/core/native"
	"abikit/internal/lazy"
)

// Kinds are the sanitizers, as -fsanitize names them.
var Kinds = []string{"address", "undefined", "thread"}

// runtimeName matches gcc's and clang's libraries, and captures the kind's initial.
var runtimeName = lazy.Regexp(`^lib(?:clang_rt\.)?([aut])b?san[._-]`)

// Kind returns which of [Kinds] a library is the run-time of, or "".
func Kind(library string) string {
	if match := runtimeName().FindStringSubmatch(filepath.Base(library)); match != nil {
		return Kinds[strings.Index("aut", match[1])]
	}
	return ""
}

// Runtimes returns the sanitizers' libraries that the libraries at paths link.
func Runtimes(paths ...string) (runtimes []string) {
	for _, path := range paths {
		file, err := native.ReadFile(path)
		if err != nil {
			continue // A host will say what is wrong with it.
		}
		for _, need := range file.Needs {
			for _, dir := range file.RunPath { // clang's are on no search path
				if _, err := os.Stat(filepath.Join(dir, need)); err == nil && Kind(need) != "" {
					need = filepath.Join(dir, need)
					break
				}
			}
			if Kind(need) != "" && !slices.Contains(runtimes, need) {
				runtimes = append(runtimes, need)
			}
		}
	}
	slices.SortStableFunc(runtimes, func(a, b string) int { return strings.Compare(Kind(a), Kind(b)) }) // address insists on being first
	return runtimes
}

const (
	preload = "LD_PRELOAD"
	// ours holds what Environ put in front of the user's own preloads.
	ours = "ABIKIT_PRELOAD"
	// cxxRuntime must be there when a sanitizer starts, or it cannot pass on a throw.
	cxxRuntime = "libstdc++.so.6"
)

// Ending is how the first error ends a process. It is a list of the sanitizers' options.
type Ending string

// The endings.
const (
	// Exit is with status 1.
	Exit Ending = "halt_on_error=1:exitcode=1:"
	// Abort is as a plugin's crash, which lets the host give a terminal its modes back.
	Abort Ending = "halt_on_error=1:abort_on_error=1:"
)

// Environ returns the environment for a process that is to have the runtimes, of which
// there may be none. That process should call [Enter].
func Environ(runtimes []string, ending Ending) []string {
	if len(runtimes) == 0 {
		return os.Environ()
	}
	added := strings.Join(runtimes, ":") + ":" + cxxRuntime + ":"
	set := []string{ours + "=" + added, preload + "=" + added + os.Getenv(preload)}
	for variable, own := range map[string]string{"ASAN_OPTIONS": "", "TSAN_OPTIONS": "", "UBSAN_OPTIONS": "print_stacktrace=1:"} {
		set = append(set, variable+"="+own+string(ending)+os.Getenv(variable))
	}
	// A process would see the first of two settings of a variable.
	return append(slices.DeleteFunc(os.Environ(), func(old string) bool {
		name, _, _ := strings.Cut(old, "=")
		return slices.ContainsFunc(set, func(s string) bool { return strings.HasPrefix(s, name+"=") })
	}), set...)
}

// Enter returns the runtimes that [Environ] gave this process, and keeps them from the
// programs that it runs, such as a compiler.
func Enter() (runtimes []string) {
	added := os.Getenv(ours)
	if added == "" {
		return nil
	}
	os.Setenv(preload, strings.TrimPrefix(os.Getenv(preload), added))
	os.Unsetenv(ours)
	return strings.Split(strings.TrimSuffix(added, ":"+cxxRuntime+":"), ":")
}
