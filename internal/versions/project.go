// Package versions keeps what was released: one frozen, fingerprinted snapshot
// of each minor of each API, in versions/API/MAJOR.MINOR.yaml.
//
// A [Project] is a spec together with its snapshots. [Project.Check] holds the
// spec against them, and [Project.Freeze] adds to them.
package versions

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/spec"
	"abikit/internal/spec/cimport"
	"abikit/internal/spec/specfile"
)

// specName is what a project's own spec is called.
const specName = "abi.yaml"

// Project is a spec and its released minors.
type Project struct {
	Spec     *spec.Spec
	File     string // the spec's path
	Embedded bool   // it came with the program, so its paths are not on disk

	root     string // the folder that the spec's output paths start from
	files    fs.FS  // root's contents
	fallback fs.FS
}

// Open loads the project whose spec is file.
func Open(file string) (*Project, error) {
	model, err := specfile.Importer(cimport.Described).Load(file)
	if err != nil {
		return nil, err
	}
	root := specfile.Root(file)
	return &Project{Spec: model, File: file, root: root, files: os.DirFS(root)}, nil
}

// Find opens the project that dir is in. Outside any, it opens the one in
// embedded, which also supplies the releases of APIs that a project lacks.
func Find(dir string, embedded fs.FS) (*Project, error) {
	file, err := specfile.Find(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return openEmbedded(embedded)
	} else if err != nil {
		return nil, err
	}
	p, err := Open(file)
	if err == nil {
		p.fallback = embedded
	}
	return p, err
}

func openEmbedded(files fs.FS) (*Project, error) {
	file := path.Join("spec", specName)
	model, err := specfile.LoadFS(files, file)
	if err != nil {
		return nil, err
	}
	return &Project{Spec: model, File: file, Embedded: true, files: files}, nil
}

// For returns the project that knows the named API: p, or else the embedded one.
func (p *Project) For(api string) (*Project, error) {
	if p.Spec.API(api) != nil || len(p.Released(api)) > 0 {
		return p, nil
	}
	if p.fallback != nil {
		if embedded, err := openEmbedded(p.fallback); err == nil && embedded.Spec.API(api) != nil {
			return embedded, nil
		}
	}
	var names []string
	for _, a := range p.Spec.APIs {
		names = append(names, a.Name)
	}
	return nil, fmt.Errorf("there is no API named %q; %s has %s", api, p.File, strings.Join(names, ", "))
}

// Released lists the minors of an API that have a snapshot, oldest first.
func (p *Project) Released(api string) []spec.Version {
	if p.Spec.Output.Versions == "" {
		return nil
	}
	entries, _ := fs.ReadDir(p.files, path.Join(p.Spec.Output.Versions, api)) // no folder, no releases
	var released []spec.Version
	for _, e := range entries {
		name, isYAML := strings.CutSuffix(e.Name(), ".yaml")
		if v, err := spec.ParseVersion(name); err == nil && isYAML {
			released = append(released, v)
		}
	}
	slices.SortFunc(released, spec.Version.Compare)
	return released
}

// Release returns the release with a name such as "demo@1.6", with the docs
// that the spec has for it today.
func (p *Project) Release(name string) (*Release, error) {
	api, number, _ := strings.Cut(name, "@")
	v, err := spec.ParseVersion(number)
	if err != nil {
		return nil, fmt.Errorf("%q is not a release such as %s", name, releaseName(p.Spec.APIs[0].Name, p.Spec.APIs[0].First))
	}
	p, err = p.For(api)
	if err != nil {
		return nil, err
	}
	switch released := p.Released(api); {
	case len(released) == 0:
		return nil, fmt.Errorf("%s has no frozen release; abigen freeze makes the first", api)
	case !slices.Contains(released, v):
		return nil, fmt.Errorf("there is no release %s; those of %s go from %s to %s", name, api, released[0], released[len(released)-1])
	}
	return p.Load(api, v)
}

// Load is like [Project.Release] for one of the minors that [Project.Released] lists.
func (p *Project) Load(api string, v spec.Version) (*Release, error) {
	file, data, err := p.read(api, v)
	if err != nil {
		return nil, err
	}
	release, err := ParseSnapshot(file, data)
	if err != nil {
		return nil, err
	}
	if release.String() != releaseName(api, v) {
		return nil, edited(file, 1, "it holds "+release.String())
	}
	release.Spec.Output = p.Spec.Output
	if current := p.Spec.API(api); current != nil {
		copyDocs(release.API, current)
	}
	return release, nil
}

func (p *Project) snapshotPath(api string, v spec.Version) string {
	return path.Join(p.Spec.Output.Versions, api, v.String()+".yaml")
}

// osPath returns a path below the project's folder as the user would type it.
func (p *Project) osPath(name string) string { return filepath.Join(p.root, filepath.FromSlash(name)) }

func (p *Project) read(api string, v spec.Version) (file string, data []byte, err error) {
	name := p.snapshotPath(api, v)
	data, err = fs.ReadFile(p.files, name)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		pathErr.Path = p.osPath(name)
	}
	return p.osPath(name), data, err
}
