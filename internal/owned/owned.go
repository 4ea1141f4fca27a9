// Package owned keeps a set of our files up to date in a folder that may also hold
// a user's. A record in the folder tells them apart, by name and content.
package owned

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/atomicfile"
)

// RecordName is the record's name in the folder.
const RecordName = ".ru-files"

// Files maps slash-separated paths below a folder to their contents.
type Files map[string][]byte

func (f Files) names() []string { return slices.Sorted(maps.Keys(f)) }

// Conflicts lists the paths at which [Files.Sync] would replace something that it
// did not write, or that was edited since.
func (f Files) Conflicts(dir string) (paths []string) {
	record := readRecord(dir)
	for _, name := range f.names() {
		path := filepath.Join(dir, name)
		old, err := os.ReadFile(path)
		if sum := digest(old); err == nil && sum != record[name] && sum != digest(f[name]) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Write replaces, each by rename, the files that differ, and returns their paths.
func (f Files) Write(dir string) (changed []string, err error) {
	for _, name := range f.names() {
		path := filepath.Join(dir, name)
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, f[name]) {
			continue
		}
		if err := atomicfile.Write(path, f[name], 0o644); err != nil {
			return changed, err
		}
		changed = append(changed, path)
	}
	return changed, nil
}

// Sync is like [Files.Write], and also removes the files of the previous Sync that
// are no longer in the set, unless they were edited.
func (f Files) Sync(dir string) (changed []string, err error) {
	if changed, err = f.Write(dir); err != nil {
		return changed, err
	}
	for name, sum := range readRecord(dir) {
		if _, kept := f[name]; kept {
			continue
		}
		path := filepath.Join(dir, name)
		if old, err := os.ReadFile(path); err != nil || digest(old) != sum || f.aliases(dir, path) {
			continue
		}
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return changed, err
		}
		changed = append(changed, path)
	}
	var record []byte
	for _, name := range f.names() {
		record = fmt.Appendf(record, "%s %s\n", digest(f[name]), name)
	}
	_, err = Files{RecordName: record}.Write(dir)
	return changed, err
}

// aliases reports whether path is a file of the set in another letter case, on a
// file system that ignores it.
func (f Files) aliases(dir, path string) bool {
	for name := range f {
		if current := filepath.Join(dir, name); strings.EqualFold(current, path) && SameFile(current, path) {
			return true
		}
	}
	return false
}

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// readRecord maps names to digests. Without a record, nothing is ours.
func readRecord(dir string) map[string]string {
	record := map[string]string{}
	text, _ := os.ReadFile(filepath.Join(dir, RecordName))
	for line := range strings.Lines(string(text)) {
		if sum, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " "); filepath.IsLocal(name) {
			record[name] = sum
		}
	}
	return record
}

// digest ignores line endings, which git may have converted.
func digest(data []byte) string {
	sum := sha256.Sum256(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
	return fmt.Sprintf("%x", sum[:16])
}
