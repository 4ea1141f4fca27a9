package family

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"abikit/internal/lazy"
)

// mostCopied bounds the size of one folder of the plugin's, in bytes.
const mostCopied = 1 << 30

// Staging is the files that a plugin runs with.
type Staging struct {
	Plugin    []Copy // for the plugins folder
	Libraries []Copy // for the same, where a link will do
	Work      []Copy // for the fresh folder of each run
}

// Copy is a file of the user's, and its place below some scratch folder.
type Copy struct{ From, To string }

// Into copies the content and never a link, through which a plugin could write.
func (c Copy) Into(dir string) error {
	from, err := os.Open(c.From)
	if err != nil {
		return err
	}
	defer from.Close()
	path := filepath.Join(dir, c.To)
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

// listTree lists the files under dir, if it is a folder, for Copy to the place
// to. It leaves out hidden folders, such as .git, and links to folders.
func listTree(dir, to string) (files []Copy, err error) {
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
			files, total = append(files, Copy{path, filepath.Join(to, name)}), total+info.Size()
		}
		if total > mostCopied {
			return fmt.Errorf("%s holds over %d GiB, too much to copy for a run: check the plugin in a folder without that data", dir, mostCopied>>30)
		}
		return nil
	})
	return files, err
}

// FilesIn returns the paths of the files in dir whose names are wanted.
func FilesIn(dir string, wanted func(name string) bool) (paths []string) {
	entries, _ := os.ReadDir(dir) // The host, too, goes without what it cannot list.
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); wanted(entry.Name()) && IsFile(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

var libraryName = lazy.Regexp(`(?i)\.(dll|so(\.\d+)*)$`)

// IsLibraryName reports whether a file is named as a shared library is.
func IsLibraryName(name string) bool { return libraryName().MatchString(name) }

// IsFile reports whether path leads to a plain file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
