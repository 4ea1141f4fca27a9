package check

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// mostCopied bounds the size of one folder of the plugin's, in bytes.
const mostCopied = 1 << 30

// plugins returns the scratch folder that the runs load from.
func (c *checker) plugins() string { return filepath.Join(c.scratch, "plugins") }

// copying is a file of the user's, and its place below some scratch folder.
type copying struct{ from, to string }

// into copies the content and never a link, through which a plugin could write.
func (f copying) into(dir string) error {
	from, err := os.Open(f.from)
	if err != nil {
		return err
	}
	defer from.Close()
	path := filepath.Join(dir, f.to)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// listTree lists the files under dir, if it is a folder, for copying to the place
// to. It leaves out hidden folders, such as .git, and links to folders.
func listTree(dir, to string) (files []copying, err error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, nil
	}
	var total int64
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		if entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files, total = append(files, copying{path, filepath.Join(to, name)}), total+info.Size()
		}
		if total > mostCopied {
			return fmt.Errorf("%s holds over %d GiB, too much to copy for a run: check the plugin in a folder without that data", dir, mostCopied>>30)
		}
		return nil
	})
	return files, err
}

// filesIn returns the paths of the files in dir whose names are wanted.
func filesIn(dir string, wanted func(name string) bool) (paths []string) {
	entries, _ := os.ReadDir(dir) // The host, too, goes without what it cannot list.
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); wanted(entry.Name()) && isFile(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

var libraryName = regexp.MustCompile(`(?i)\.(dll|so(\.\d+)*)$`)

func isLibraryName(name string) bool { return libraryName.MatchString(name) }
