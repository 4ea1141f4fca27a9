package review

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"abikit/spec"
	"abikit/spec/cheader"
	"abikit/versions"
	"abikit/versions/diff"
)

// side is a loaded side.
type side struct {
	diff.Side
	origin string // goes before its file names if they are not in the working tree
}

var releaseForm = regexp.MustCompile(`^[^/\\@]+@[\d.]*$`)

// open loads the side named arg. The other side's name settles what arg leaves open.
func (r *Reviewer) open(arg, other string) (side, error) {
	info, err := os.Stat(arg)
	switch rest, isGit := strings.CutPrefix(arg, "git:"); {
	case isGit && err != nil:
		return r.openRevision(rest, other)
	case releaseForm.MatchString(arg) && err != nil:
		return r.openRelease(arg)
	case os.IsNotExist(err):
		return side{}, fmt.Errorf("there is no file %s; a side is a spec, a C header, API@MAJOR.MINOR or git:REV[:PATH]", arg)
	case err != nil:
		return side{}, err
	case info.IsDir():
		return side{}, fmt.Errorf("%s is a folder; name the spec, or the header that includes the others", arg)
	}
	s, err := r.openFile(arg, other, nil)
	s.Label = arg
	return side{Side: s}, err
}

func (r *Reviewer) openRelease(name string) (side, error) {
	p, err := r.Project()
	if err != nil {
		return side{}, err
	}
	api, _, _ := strings.Cut(name, "@")
	if p, err = p.For(api); err != nil {
		return side{}, err
	}
	release, err := p.Release(name)
	if err != nil {
		return side{}, err
	}
	return side{release.Side(), originOf(p)}, nil
}

func (r *Reviewer) openRevision(arg, other string) (side, error) {
	name, file, hasPath := strings.Cut(arg, ":")
	rev, err := openRevision(name)
	if err != nil {
		return side{}, err
	}
	defer rev.close()
	if hasPath {
		file = rev.workingPath(file)
	} else if file = r.impliedPath(rev, other); file == "" {
		return side{}, fmt.Errorf("there is no spec/abi.yaml here; name the file, as in git:%s:include/api.h", name)
	}
	origin := "git:" + name + ":"
	if _, err := rev.ReadFile(file); hasPath && os.IsNotExist(err) {
		return side{}, fmt.Errorf("%w; the path starts at the top of the repository, unless it begins with ./", err)
	} else if err != nil {
		return side{}, err
	}
	s, err := r.openFile(file, other, rev)
	if err != nil {
		return side{}, fmt.Errorf("in git:%s:\n%w", name, err)
	}
	s.Label = "git:" + arg
	return side{s, origin}, nil
}

// impliedPath returns the file that git:REV stands for: the one on the other
// side, if that is in the repository, or else the project's spec.
func (r *Reviewer) impliedPath(rev *revision, other string) string {
	if parts := strings.SplitN(other, ":", 3); len(parts) == 3 && parts[0] == "git" {
		return rev.workingPath(parts[2])
	}
	if _, inside := rev.treePath(other); inside {
		if _, err := os.Stat(other); err == nil {
			return other
		}
	}
	file, _ := spec.Find(".")
	return file
}

// openFile reads a spec, a snapshot or a header, from rev if there is one.
func (r *Reviewer) openFile(file, other string, rev *revision) (diff.Side, error) {
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file))) {
		return r.openHeader(file, other, rev)
	}
	open, load := func(name string) (fs.File, error) { return os.Open(name) }, spec.Load
	if rev != nil {
		open, load = rev.Open, func(name string) (*spec.Spec, error) { return spec.LoadFS(rev, filepath.ToSlash(name)) }
	}
	f, err := open(file)
	if err != nil {
		return diff.Side{}, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, spec.MaxBytes+1))
	if err != nil {
		return diff.Side{}, err
	}
	if !versions.IsSnapshot(data) {
		model, err := load(file)
		return diff.Side{Spec: model}, err
	}
	release, err := versions.ParseSnapshot(file, data)
	if err != nil {
		return diff.Side{}, err
	}
	return release.Side(), nil
}

func (r *Reviewer) openHeader(file, other string, rev *revision) (diff.Side, error) {
	opts := cheader.Options{Defines: r.Defines, IncludeDirs: includeDirsFor(file, other, r.IncludeDirs)}
	if rev != nil {
		opts.ReadFile = rev.ReadFile
	}
	models, err := cheader.Read([]string{filepath.ToSlash(file)}, opts, spec.Targets...)
	if err != nil {
		return diff.Side{}, err
	}
	s := diff.Side{Headers: map[*spec.Target]*spec.Spec{}}
	for i, target := range spec.Targets {
		s.Headers[target] = models[i]
	}
	if !slices.ContainsFunc(models, declaresSomething) {
		return diff.Side{}, fmt.Errorf("%s declares nothing that can be reviewed; is it a C header, and does it need a -D?", file)
	}
	return s, nil
}

func declaresSomething(s *spec.Spec) bool {
	return slices.ContainsFunc(s.APIs[0].Decls, func(d spec.Decl) bool {
		_, unsupported := d.(*spec.Unsupported)
		return !unsupported
	})
}

// includeDirsFor keeps each header to its own tree. Were old/api.h to include
// new/include/types.h, a break in that file would show on neither side; so a
// folder of the other tree gives way to its twin in this one.
func includeDirsFor(file, other string, dirs []string) []string {
	own, _ := filepath.Abs(file)
	theirs, _ := filepath.Abs(other)
	if _, err := os.Stat(other); err != nil || own == theirs {
		return dirs
	}
	// The trees' roots are what is left of the two paths without their common ending.
	for filepath.Base(own) == filepath.Base(theirs) {
		own, theirs = filepath.Dir(own), filepath.Dir(theirs)
	}
	dirs = slices.Clone(dirs)
	for i, dir := range dirs {
		abs, _ := filepath.Abs(dir)
		rel, inTheirs := within(theirs, abs)
		if _, nested := within(own, abs); !inTheirs || nested && len(own) > len(theirs) {
			continue
		}
		if _, err := os.Stat(filepath.Join(own, rel)); err == nil {
			dirs[i] = relative(filepath.Join(own, rel))
		}
	}
	return dirs
}

// within returns path as seen from dir, and whether it lies in it.
func within(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// relative shortens an absolute path that lies in the working folder.
func relative(path string) string {
	if cwd, err := os.Getwd(); err == nil {
		if rel, ok := within(cwd, path); ok {
			return rel
		}
	}
	return path
}
