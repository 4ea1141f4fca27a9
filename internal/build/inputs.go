package build

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemFolders hold the headers and libraries that come with the machine.
var systemFolders = []string{"/usr/include/", "/usr/lib/"}

// IsOwn reports whether the file at an absolute path is an author's, and not part of the
// system or of the SDK that builds use.
func IsOwn(path string) bool {
	path = filepath.ToSlash(filepath.Clean(path))
	return !strings.Contains(path, "/"+cacheFolder+"/") &&
		!slices.ContainsFunc(systemFolders, func(dir string) bool { return strings.HasPrefix(path, dir) })
}

// read tells Options.OnInput of files.
func (b *builder) read(paths ...string) {
	for _, path := range paths {
		if path, err := filepath.Abs(path); err == nil && b.options.OnInput != nil && IsOwn(path) {
			b.options.OnInput(path)
		}
	}
}

// readByLinker tells of the libraries that a link command names, in each place where they may be.
func (b *builder) readByLinker(words []string) {
	for _, word := range words {
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() {
			b.read(word)
		}
		for _, other := range words {
			dir, isFolder := strings.CutPrefix(word, "-L")
			if name, isLibrary := strings.CutPrefix(other, "-l"); isFolder && isLibrary {
				b.read(filepath.Join(dir, "lib"+name+".a"), filepath.Join(dir, "lib"+name+".so"))
			}
		}
	}
}

// goFiles is a template for go list. It leaves out what the module cache holds, which never changes.
const goFiles = `{{if and .Module (or .Module.Main .Module.Replace)}}{{$dir := .Dir}}{{.Module.GoMod}}
{{range .GoFiles}}{{$dir}}/{{.}}
{{end}}{{range .CgoFiles}}{{$dir}}/{{.}}
{{end}}{{range .CFiles}}{{$dir}}/{{.}}
{{end}}{{range .HFiles}}{{$dir}}/{{.}}
{{end}}{{range .EmbedFiles}}{{$dir}}/{{.}}
{{end}}{{end}}`

// readByGo tells of the files of the packages that the plugin imports.
func (b *builder) readByGo(ctx context.Context, env []string) {
	if b.options.OnInput == nil {
		return
	}
	list := command(ctx, []string{"go", "list", "-e", "-deps", "-f", goFiles, "."})
	list.Dir, list.Env = b.dir, env
	files, _ := list.Output() // The build says what is wrong.
	b.read(strings.FieldsFunc(string(files), func(c rune) bool { return c == '\n' })...)
}
