// Package catalog finds the sco plugins under a folder and decides, from their
// manifests alone, which may load and in what order.
//
// It runs no plugin code and opens no entry file. A broken plugin costs only
// itself and those that require it.
package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"abikit/core/sco/manifest"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
)

// DefaultLimit is how many plugins may be ready unless [Options] says otherwise.
const DefaultLimit = 128

// DisabledMarker is the file or folder whose presence turns a plugin off.
const DisabledMarker = "disabled"

// Options describes the host that plugins are discovered for. A nil function
// refuses nothing and provides nothing.
type Options struct {
	API      cabi.Version // of the table that the host presents
	Enabled  bool         // if false, every plugin is Off
	Only     []string     // if not empty, the folders to look at
	Builtins []string     // ids of the built-in plugins
	Limit    int          // 0 means DefaultLimit

	// IgnoreDisabled judges a disabled plugin as it would be judged once enabled.
	IgnoreDisabled bool

	// Provides reports whether name is a capability that is on, or a host service.
	Provides func(name string) bool
	// Vet checks what package manifest leaves to others, such as [settings].
	Vet func(m *manifest.Manifest) error
}

// Entry is one plugin and the verdict on it.
type Entry struct {
	ID       string             // the folder's name, which a sound manifest repeats
	Dir      string             // empty for a built-in
	Manifest *manifest.Manifest // nil if plugin.ini is invalid
	State    State
	Reason   Reason

	// After holds the ids of the plugins, built-ins included, that its
	// requires list resolved to.
	After []string
}

// Kind is the manifest's kind, or empty without a manifest.
func (e *Entry) Kind() manifest.Kind {
	if e.Manifest == nil {
		return ""
	}
	return e.Manifest.Kind
}

// EntryPath is the library or script of a native or Lua plugin.
func (e *Entry) EntryPath() string { return filepath.Join(e.Dir, e.Manifest.Entry) }

// String describes the plugin in a line, such as "hello 1.0.0 native loaded".
func (e Entry) String() string {
	if e.Manifest == nil {
		return textlog.Escape(e.ID + " ? ? " + e.Verdict())
	}
	return textlog.Escape(fmt.Sprintf("%s %s %s %s", e.ID, cmp.Or(e.Manifest.Version, "?"), e.Manifest.Kind, e.Verdict()))
}

// Verdict is the state, followed by the reason if the plugin was meant to run.
func (e *Entry) Verdict() string {
	if e.Reason.Text == "" || e.State == Disabled {
		return string(e.State)
	}
	return string(e.State) + ": " + e.Reason.Text
}

// Clone returns a copy that shares no memory with e.
func (e *Entry) Clone() Entry {
	clone := *e
	clone.After = slices.Clone(e.After)
	if e.Manifest != nil {
		m := *e.Manifest
		m.Requires, m.Settings, m.Warnings = slices.Clone(m.Requires), slices.Clone(m.Settings), slices.Clone(m.Warnings)
		clone.Manifest = &m
	}
	return clone
}

func (e *Entry) refuse(why Reason) { e.State, e.Reason = Refused, why }

// Discover lists each subfolder of root that holds a plugin.ini, in byte order,
// and resolves their requires lists. A root that does not exist has no plugins.
func Discover(root string, opts Options) ([]*Entry, error) {
	// Not ReadDir's own error: Windows gives ErrNotExist for a file too.
	if _, err := os.Stat(root); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	children, err := os.ReadDir(root)
	if err != nil {
		return nil, err
	}
	var entries []*Entry
	for _, child := range children {
		if len(opts.Only) > 0 && !slices.Contains(opts.Only, child.Name()) {
			continue
		}
		// IsDir is false for a symbolic link to a folder.
		if dir := filepath.Join(root, child.Name()); child.IsDir() && holdsManifest(dir) {
			entries = append(entries, Inspect(dir, opts))
		}
	}
	Resolve(entries, opts)
	return entries, nil
}

// holdsManifest also says yes when it may not look, so that the folder is
// listed with the reason. A pipe is no manifest: reading one could block.
func holdsManifest(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, manifest.FileName))
	if err != nil {
		return errors.Is(err, fs.ErrPermission)
	}
	return info.Mode().IsRegular()
}

// Inspect judges the one plugin in dir, leaving its requires list to [Resolve].
func Inspect(dir string, opts Options) *Entry {
	e := &Entry{ID: filepath.Base(dir), Dir: dir, State: Refused}
	m, err := manifest.Read(dir)
	if err == nil && opts.Vet != nil {
		err = opts.Vet(m)
	}
	if err == nil {
		e.Manifest = m
	}
	_, markerErr := os.Lstat(filepath.Join(dir, DisabledMarker))
	builtin := slices.Contains(opts.Builtins, e.ID)

	switch {
	case !opts.Enabled:
		e.State = Off
	case manifest.Reserved(e.ID):
		e.Reason = Because(ReservedID, "the folder name '%s' is reserved for the host", e.ID)
	case markerErr == nil && !opts.IgnoreDisabled:
		e.State, e.Reason = Disabled, Because(DisabledFile, "disabled file")
	case err != nil:
		e.Reason = Because(InvalidManifest, "%s: %v", manifest.FileName, err)
	case m.ID != e.ID:
		e.Reason = Because(IDMismatch, "id '%s' does not match folder '%s'", m.ID, e.ID)
	case builtin:
		e.Reason = Taken(e.ID)
	case opts.API.Admit(m.API) != nil:
		e.Reason = Because(IncompatibleAPI, "built for api %v", m.API)
	default:
		e.Reason = checkEntry(e)
		if e.Reason == (Reason{}) {
			e.State = Ready
		}
	}
	return e
}

// checkEntry makes sure that the entry is a file inside the plugin's folder.
func checkEntry(e *Entry) Reason {
	if e.Kind() == manifest.Data {
		return Reason{}
	}
	missing := Because(MissingEntry, "entry '%s' not found", e.Manifest.Entry)
	if info, err := os.Stat(e.EntryPath()); err != nil || !info.Mode().IsRegular() {
		return missing
	}
	folder, err := os.OpenRoot(e.Dir)
	if err != nil {
		return missing
	}
	defer folder.Close()
	if _, err := folder.Stat(e.Manifest.Entry); err != nil {
		missing.Text += ": it is a link that leaves the plugin's folder"
		return missing
	}
	return Reason{}
}
