package main

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"regexp"
)

// shipped is what every archive takes from the checkout: the manual, and all that it links to.
var shipped = []string{"README.md", "CHANGELOG.md", "LICENSE*", "docs", "sdk/examples", "examples", "spec"}

// inArchive replaces the part of the README that needs a checkout.
//
//go:embed archive.md
var inArchive []byte

var inCheckout = regexp.MustCompile(`(?s)<!-- checkout -->\n.*?<!-- /checkout -->\n`)

// commonFiles returns what is the same in the archives of all platforms.
func commonFiles(version string) ([]file, error) {
	files, err := printed(version)
	root := os.DirFS(".")
	for _, pattern := range shipped {
		names, _ := fs.Glob(root, pattern) // the patterns are sound
		for _, name := range names {
			tree, failure := readTree(root, name, 0o644)
			files, err = append(files, tree...), errors.Join(err, failure)
		}
	}
	for i, f := range files {
		if f.name == "README.md" {
			files[i].data = inCheckout.ReplaceAllLiteral(f.data, inArchive)
		}
	}
	return files, err
}

// readTree returns the file at name, or those below it. It leaves out hidden ones, such as an editor's.
func readTree(root fs.FS, name string, mode fs.FileMode) (files []file, err error) {
	err = fs.WalkDir(root, name, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path != name && entry.Name()[0] == '.' && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() || entry.Name()[0] == '.':
			return nil
		}
		data, err := fs.ReadFile(root, path)
		files = append(files, file{path, mode, data})
		return err
	})
	return files, err
}
