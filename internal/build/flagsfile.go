package build

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/sdk"
)

// flagsFile holds a project's own flags, one a line. It is the file that clangd
// reads, so the editor and the build cannot disagree.
const flagsFile = "compile_flags.txt"

// projectFlags are the lines of a flagsFile, sorted by where they apply.
type projectFlags struct {
	compile map[sdk.Language][]string
	link    []string
}

// pathFlags take a path, which the file gives from its own folder.
var pathFlags = []string{"-I", "-L", "-isystem", "-iquote", "-idirafter"}

func readFlags(dir string) (projectFlags, error) {
	text, err := os.ReadFile(filepath.Join(dir, flagsFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return parseFlags(dir, string(text)), err
}

func parseFlags(dir, text string) projectFlags {
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r", "\n")) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	flags := projectFlags{compile: map[sdk.Language][]string{}}
	for i := 0; i < len(lines); i++ {
		flag := lines[i]
		if (slices.Contains(pathFlags, flag) || flag == "-x" || flag == "-l") && i+1 < len(lines) {
			i++
			flag += lines[i]
		}
		flags.add(rebase(dir, flag))
	}
	return flags
}

func rebase(dir, flag string) string {
	for _, prefix := range pathFlags {
		if path, ok := strings.CutPrefix(flag, prefix); ok {
			path = strings.TrimSpace(path)
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			return prefix + path
		}
	}
	return flag
}

func (f *projectFlags) add(flag string) {
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(flag, p) })
	}
	languages := []sdk.Language{sdk.C, sdk.CXX}
	switch {
	case starts("-x"): // tells an editor what a .h file is
		return
	case starts("-l", "-L", "-Wl,"):
		f.link = append(f.link, flag)
		return
	case starts("-std=c++", "-std=gnu++"):
		languages = languages[1:]
	case starts("-std="):
		languages = languages[:1]
	case starts("-fsanitize", "-fopenmp", "-flto", "--coverage"):
		f.link = append(f.link, flag)
	}
	for _, l := range languages {
		f.compile[l] = append(f.compile[l], flag)
	}
}
