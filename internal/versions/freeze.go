package versions

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"

	"abikit/internal/atomicfile"
	"abikit/internal/spec"
	"abikit/internal/spec/specfile"
	"abikit/internal/versions/diff"
)

// Frozen is a snapshot that [Project.Freeze] wrote, or [Project.Undo] removed.
type Frozen struct{ Release, File string }

// Freeze releases the coming minor of the named APIs, or of all that have one:
// it writes the snapshot, and stamps the number into the spec. An API with no
// snapshot yet gets one for each of its minors. Nothing is written unless
// [Project.Check] passes. Afterwards p is out of date.
func (p *Project) Freeze(apis ...string) ([]Frozen, error) {
	pending, err := p.pending(apis)
	if err != nil {
		return nil, err
	}
	var frozen []Frozen
	snapshots, specs := map[string][]byte{}, map[string][]byte{}
	errs := []error{p.checkForLostAPIs()}
	for _, api := range p.Spec.APIs {
		released := p.Released(api.Name)
		if slices.Contains(pending, api) {
			for _, v := range api.Minors() {
				if len(released) == 0 || v == api.Version {
					file := p.osPath(p.snapshotPath(api.Name, v))
					snapshots[file] = snapshot(p.Spec, api, v, waiversAt(api, v))
					frozen = append(frozen, Frozen{releaseName(api.Name, v), file})
				}
			}
			if api.Unreleased() {
				errs = append(errs, editSpec(specs, api, specfile.Freeze))
			}
			// A freeze that was cut short has left the very same snapshot.
			if file, data, err := p.read(api.Name, api.Version); err == nil && bytes.Equal(data, snapshots[file]) {
				released = slices.DeleteFunc(released, func(v spec.Version) bool { return api.Released.Before(v) })
			}
		}
		errs = append(errs, p.checkAPI(api, released))
	}
	for file, data := range snapshots {
		_, err := ParseSnapshot(file, data) // it can never be corrected
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	for _, files := range []map[string][]byte{snapshots, specs} {
		for file, data := range files {
			if err := atomicfile.Write(file, data, 0o644); err != nil {
				return nil, err
			}
		}
	}
	return frozen, nil
}

// knows returns an error unless the project keeps snapshots, and has each of the named APIs.
func (p *Project) knows(names []string) error {
	if p.Spec.Output.Versions == "" {
		return fmt.Errorf("%s turns snapshots off; give output.versions a folder", p.File)
	}
	for _, name := range names {
		if p.Spec.API(name) == nil {
			return fmt.Errorf("%s has no API named %q", p.File, name)
		}
	}
	return nil
}

// deprecates reports whether api deprecates something that its last release does not.
func (p *Project) deprecates(api *spec.API) bool {
	last, err := p.Load(api.Name, api.Released)
	if err != nil {
		return false // checkAPI reports it
	}
	report := diff.Compare(last.Side(), diff.Side{Spec: p.Spec, API: api.Name})
	return slices.ContainsFunc(report.Findings, func(f diff.Finding) bool { return f.API == api.Name && f.Rule.ID == "deprecated" })
}

// pending returns the APIs, of those named, that have something to freeze. One that
// only has a new deprecation is moved on to its next minor.
func (p *Project) pending(names []string) ([]*spec.API, error) {
	if err := p.knows(names); err != nil {
		return nil, err
	}
	var pending []*spec.API
	for _, api := range p.Spec.APIs {
		switch {
		case len(names) > 0 && !slices.Contains(names, api.Name):
			continue
		case api.Unreleased() || len(p.Released(api.Name)) == 0:
		case p.deprecates(api):
			api.Version = api.Released.Next()
		default:
			continue
		}
		for _, used := range p.Spec.APIs {
			if uses(api, used) && used.Unreleased() && !slices.Contains(pending, used) {
				return nil, fmt.Errorf("%s uses %s, which has an unreleased minor; freeze them together", api.Name, used.Name)
			}
		}
		pending = append(pending, api)
	}
	return pending, nil
}

// editSpec changes the text of api's file, which other APIs may share.
func editSpec(specs map[string][]byte, api *spec.API, edit func([]byte, *spec.API) ([]byte, error)) (err error) {
	file := api.Pos.File
	if specs[file] == nil {
		specs[file], err = os.ReadFile(file)
		if err != nil {
			return err
		}
	}
	specs[file], err = edit(specs[file], api)
	return err
}

// waiversAt leaves out of an earlier minor's snapshot the waivers of what came later.
func waiversAt(api *spec.API, v spec.Version) []spec.Waiver {
	later := map[string]bool{}
	eachItem(api, func(path string, item *spec.Item) { later[path] = v.Before(item.Since) })
	return slices.DeleteFunc(slices.Clone(api.Waivers), func(w spec.Waiver) bool { return later[w.Subject] })
}
