package devloop

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"abikit/internal/build"
	"abikit/internal/family"
	"abikit/internal/owned"
	"abikit/internal/trial"
)

// workspace makes the files of one plugins folder from several paths.
type workspace struct {
	paths   []string
	variant build.Variant
	members []*member
}

// member is one plugin of a workspace.
type member struct {
	path   string
	result build.Result // of the last build that succeeded
	err    error        // of the last build
	log    bytes.Buffer // the compiler's messages, until they are shown

	mu     sync.Mutex
	inputs map[string]bool // files, and folders that may hold a missing one
}

// update builds, side by side, the plugins that are new or that the changed files may affect,
// and returns them. announce hears of each first.
func (w *workspace) update(ctx context.Context, changed []string, announce func(*member)) (built []*member, err error) {
	// A path that has gone is no error: an editor or git may be about to bring it back.
	paths, err := build.Members(slices.DeleteFunc(slices.Clone(w.paths), func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	}))
	if err != nil {
		return nil, err
	}
	known := w.members
	w.members = nil
	var builds sync.WaitGroup
	for _, path := range paths {
		m := &member{path: path, inputs: map[string]bool{}}
		i := slices.IndexFunc(known, func(old *member) bool { return old.path == path })
		if i >= 0 {
			m = known[i]
		}
		w.members = append(w.members, m)
		for _, path := range append(m.listed(), m.path) {
			m.read(path)
		}
		if i < 0 || slices.ContainsFunc(changed, m.dependsOn) {
			announce(m)
			built = append(built, m)
			builds.Go(func() { m.build(ctx, w.variant) })
		}
	}
	builds.Wait()
	return built, ctx.Err()
}

func (m *member) read(path string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inputs[absolute(path)] = true
}

// dependsOn takes an absolute path.
func (m *member) dependsOn(path string) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if m.inputs[dir] && build.Reads(path) {
			return true
		}
	}
	return m.inputs[path]
}

// listed returns the files that the plugin's manifest names, as it now stands.
func (m *member) listed() []string {
	dir := absolute(m.path)
	if f := family.OfFolder(dir); f != nil {
		if source, err := f.ReadSource(dir); err == nil {
			return append(slices.Collect(maps.Values(source.Files)), filepath.Join(dir, source.Library))
		}
	}
	return nil
}

// build keeps the inputs of earlier builds, since one that fails may not get to read them all.
func (m *member) build(ctx context.Context, variant build.Variant) {
	var result *build.Result
	if build.IsSource(m.path) {
		result, m.err = build.Assemble(ctx, m.path, build.Options{Variant: variant, Log: &m.log, OnInput: m.read})
	} else {
		result, m.err = m.copy()
	}
	if m.err == nil {
		m.result = *result
	}
}

// copy takes a plugin that needs no building, with its settings and data.
func (m *member) copy() (*build.Result, error) {
	f, path := family.OfFolder(m.path), absolute(m.path)
	if f == nil && !family.IsPluginLibrary(path) {
		return nil, fmt.Errorf("%s is neither a folder nor a plugin library", m.path)
	} else if f == nil {
		f = family.Fallback
	}
	staging, err := f.Host.Stage(f.Inspect(path))
	if err != nil {
		return nil, err
	}
	copies := slices.Concat(staging.Plugin, slices.DeleteFunc(staging.Libraries, func(c family.Copy) bool { return family.IsPluginLibrary(c.To) }))
	for _, c := range staging.Work { // Here, both of a trial's folders are the plugins folder.
		folder, name, _ := strings.Cut(c.To, string(filepath.Separator))
		if folder == trial.DataDir || family.Installs(name) {
			copies = append(copies, family.Copy{From: c.From, To: name})
		}
	}
	files := owned.Files{}
	for _, c := range copies {
		if build.Reads(c.From) { // and not a log or data, which would set off run after run
			m.read(c.From)
		}
		if files[filepath.ToSlash(c.To)], err = os.ReadFile(c.From); err != nil {
			return nil, err
		}
	}
	return &build.Result{Files: files}, nil
}

// files returns the plugins folder. The settings in a folder of plugins win over each plugin's own.
func (w *workspace) files() (owned.Files, error) {
	shared := owned.Files{}
	for _, dir := range w.paths {
		for _, path := range family.FilesIn(dir, family.Installs) {
			if !slices.ContainsFunc(w.members, func(m *member) bool { return m.path == dir }) {
				shared[filepath.Base(path)], _ = os.ReadFile(path) // A host, too, takes one that it cannot read for empty.
			}
		}
	}
	all, origins := owned.Files{}, map[string]string{}
	for _, m := range w.members {
		for _, name := range m.result.Files.Names() {
			data := m.result.Files[name]
			if _, overridden := shared[name]; !overridden && origins[name] != "" && !bytes.Equal(all[name], data) {
				return nil, fmt.Errorf("%s and %s each have a %s, and one plugins folder holds only one", origins[name], m.path, name)
			}
			all[name], origins[name] = data, m.path
		}
	}
	maps.Copy(all, shared)
	return all, nil
}

// failure joins the errors of the plugins' last builds.
func (w *workspace) failure() (err error) {
	for _, m := range w.members {
		if m.err != nil && len(w.members) > 1 {
			err = errors.Join(err, fmt.Errorf("%s: %w", m.path, m.err))
		} else if m.err != nil {
			err = m.err
		}
	}
	return err
}

func absolute(path string) string {
	full, _ := filepath.Abs(path) // The path has been found, so there is a working folder.
	return full
}
