package cimport

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"abikit/internal/lazy"
	"abikit/internal/spec/cheader"
)

// include is one #include in a project's file.
type include struct {
	name string
	file string // "" for a header from outside the project
}

// includes is what each file includes, in order, on any target.
type includes map[string][]include

// record returns opts with a Find that also fills in the includes.
func (all includes) record(opts cheader.Options) cheader.Options {
	var mu sync.Mutex
	find := opts.Find
	opts.Find = func(name string, quoted bool, from string) (string, error) {
		file, err := find(name, quoted, from)
		mu.Lock()
		defer mu.Unlock()
		if i := (include{name, file}); !slices.Contains(all[from], i) {
			all[from] = append(all[from], i)
		}
		return file, err
	}
	return opts
}

// headerPaths gives each file its path below the include folder. That folder is
// the one that includes are spelled from, or one named include, or else the
// folder that the remaining files have in common.
func headerPaths(files []string, all includes) map[string]string {
	absolute := func(file string) string {
		abs, _ := filepath.Abs(file)
		return filepath.ToSlash(abs)
	}
	var roots []string
	for from, list := range all {
		for _, i := range list {
			if root, ok := strings.CutSuffix(absolute(i.file), "/"+i.name); ok && i.file != "" && i.file != path.Join(path.Dir(from), i.name) {
				roots = append(roots, root)
			}
		}
	}
	slices.Sort(roots)
	paths, rest := map[string]string{}, []string{}
	for _, file := range files {
		root := slices.IndexFunc(roots, func(root string) bool { return strings.HasPrefix(absolute(file), root+"/") })
		switch i := strings.LastIndex("/"+file, "/include/"); {
		case i >= 0:
			paths[file] = file[i+len("include/"):]
		case root >= 0:
			paths[file] = strings.TrimPrefix(absolute(file), roots[root]+"/")
		default:
			rest = append(rest, file)
		}
	}
	belowCommonFolder := func(files []string) {
		common := absolute(files[0])
		for _, file := range files {
			for !strings.HasPrefix(absolute(file), strings.TrimSuffix(common, "/")+"/") && common != path.Dir(common) {
				common = path.Dir(common)
			}
		}
		for _, file := range files {
			paths[file] = strings.TrimPrefix(strings.TrimPrefix(absolute(file), common), "/")
		}
	}
	if len(rest) > 0 {
		belowCommonFolder(rest)
	}
	taken := map[string]bool{}
	for _, file := range files {
		if taken[strings.ToLower(paths[file])] {
			belowCommonFolder(files)
			break
		}
		taken[strings.ToLower(paths[file])] = true
	}
	return paths
}

var headerPath = lazy.Regexp(`^(\w[\w.+-]*/)*\w[\w.+-]*\.h$`)
