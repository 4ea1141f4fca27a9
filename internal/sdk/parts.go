package sdk

import (
	"embed"
	"errors"
	"io/fs"
	"path"
	"strings"

	"abikit/internal/family"
	"abikit/internal/owned"
)

// parts holds what a family's SDK has beyond what its spec gives, by the name of its package.
// PACKAGE.cmake has its CMake functions, and the folder PACKAGE has files to copy.
//
//go:embed parts
var parts embed.FS

// Stubs is the SDK's folder of descriptions for a Lua editor.
const Stubs = "lua"

// Parts returns the files of a family's SDK that are below folder and are not generated.
func Parts(f *family.Family, folder string) (owned.Files, error) {
	files, root := owned.Files{}, path.Join("parts", f.Package)
	err := fs.WalkDir(parts, path.Join(root, folder), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(name, root+"/")], err = parts.ReadFile(name)
		}
		return err
	})
	if f.StandsIn || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return files, err
}

// ownFunctions returns a family's CMake functions, or "" if the usual one will do.
func ownFunctions(f *family.Family) string {
	text, err := parts.ReadFile(path.Join("parts", f.Package+".cmake"))
	if f.StandsIn || err != nil {
		return ""
	}
	return string(text)
}
