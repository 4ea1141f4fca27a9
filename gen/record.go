package gen

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/gen/prose"
	"abikit/internal/atomicfile"
)

// recordFile lists, in the output folder, what was generated there. The notice
// in a file is not proof enough to remove it: it may come from another spec, or
// be part of an SDK that was copied in.
const recordFile = ".abigen"

// record maps each generated file to its spec, both as paths from the output folder.
type record map[string]string

func sourceName(dir, specFile string) (string, error) {
	dir, dirErr := filepath.Abs(dir)
	specFile, specErr := filepath.Abs(specFile)
	if name, err := filepath.Rel(dir, specFile); err == nil { // there is none across Windows drives
		specFile = name
	}
	return filepath.ToSlash(specFile), errors.Join(dirErr, specErr)
}

func readRecord(dir string) (record, error) {
	data, err := os.ReadFile(filepath.Join(dir, recordFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(data) > 0 && !strings.Contains(string(data), prose.Notice) {
		return nil, fmt.Errorf("%s was not written by abigen, which lists its output under that name\n  fix: move it away", filepath.Join(dir, recordFile))
	}
	return parseRecord(string(data)), nil
}

// parseRecord passes over what it does not understand, such as the marks of a
// merge: to forget a file is safe.
func parseRecord(text string) record {
	r := record{}
	for line := range strings.Lines(text) {
		source, name, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if ok && filepath.IsLocal(name) {
			r[name] = source
		}
	}
	return r
}

func (r record) write(dir string) error {
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n# What each spec generated here, so that abigen can remove what it no longer does.\n", prose.Notice)
	for _, name := range slices.Sorted(maps.Keys(r)) {
		fmt.Fprintf(&text, "%s\t%s\n", r[name], name)
	}
	file := filepath.Join(dir, recordFile)
	if have, err := os.ReadFile(file); err == nil && sameText(have, []byte(text.String())) {
		return nil
	}
	return atomicfile.Write(file, []byte(text.String()), 0o644)
}
