package versions

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"abikit/internal/spec"
	"abikit/internal/spec/diag"
	"abikit/internal/versions/diff"
)

// Check returns an error unless the snapshots are intact and the spec leaves
// what they hold unchanged. Docs, deprecations, additions under "next", waived
// findings and a new major are all allowed.
//
// An API with no snapshot at all has nothing to be held against.
func (p *Project) Check() error {
	errs := []error{p.checkForLostAPIs()}
	for _, api := range p.Spec.APIs {
		errs = append(errs, p.checkAPI(api, p.Released(api.Name)))
	}
	return errors.Join(errs...)
}

// CheckSnapshots is the part of [Project.Check] that looks at the snapshots alone.
func (p *Project) CheckSnapshots() error {
	var errs []error
	for _, api := range p.Spec.APIs {
		errs = append(errs, p.checkSnapshots(api, p.Released(api.Name)))
	}
	return errors.Join(errs...)
}

func (p *Project) checkAPI(api *spec.API, released []spec.Version) error {
	if err := p.checkSnapshots(api, released); err != nil || len(released) == 0 {
		return err
	}
	// Each member says when it came, so the newest snapshot stands for them all.
	last, err := p.Load(api.Name, api.Released)
	if err != nil {
		return err
	}
	var faults diag.Diagnostics
	report := diff.Compare(last.Side(), diff.Side{Spec: p.Spec, API: api.Name})
	for _, f := range report.Failures(diff.Source) {
		faults = append(faults, diag.Diagnostic{
			Pos: f.Pos(), Rule: f.Rule.ID, Message: fmt.Sprintf("%s is released: %s", last, f.Message), Why: f.Rule.Effect,
			Fix: fmt.Sprintf("%s To go ahead anyway, waive %s for %s, or start a new major with first: %d.0.",
				f.Rule.Fix, f.Rule.ID, f.Subject, api.Released.Major+1),
		})
	}
	if len(faults) == 0 && !api.Unreleased() && report.Steps[0].Needed != diff.NoBump {
		faults = append(faults, diag.Diagnostic{
			Pos: api.Pos, Rule: "version-reused", Message: fmt.Sprintf("%s is released, and even a waived change needs a new minor", last),
			Fix: "add version: next to the API",
		})
	}
	return faults.Err()
}

// Side returns r as one side of a comparison.
func (r *Release) Side() diff.Side {
	return diff.Side{Label: r.String(), Spec: r.Spec, API: r.API.Name}
}

func (p *Project) checkSnapshots(api *spec.API, released []spec.Version) error {
	if len(released) == 0 {
		return nil
	}
	var errs []error
	if newest := released[len(released)-1]; api.Released.Before(newest) {
		errs = append(errs, fault(api.Pos, "version-lowered", "write released: "+newest.String(),
			"%s is frozen, but the spec does not say so", releaseName(api.Name, newest)))
	}
	for _, v := range append(api.Minors(), api.Released) {
		if !api.Released.Before(v) && !isAmong(released, v) {
			errs = append(errs, fault(api.Pos, "snapshot-missing", "restore it from version control; only abigen freeze may raise released",
				"%s is released, but its snapshot %s is missing", releaseName(api.Name, v), p.osPath(p.snapshotPath(api.Name, v))))
			break
		}
	}
	for _, v := range released {
		_, _, err := p.verify(api.Name, v)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func isAmong(sorted []spec.Version, v spec.Version) bool {
	_, found := slices.BinarySearchFunc(sorted, v, spec.Version.Compare)
	return found
}

// verify checks a snapshot without parsing it, and returns what is below its frame.
func (p *Project) verify(api string, v spec.Version) (body []byte, sum string, err error) {
	file, data, err := p.read(api, v)
	if err != nil {
		return nil, "", err
	}
	f, err := verify(file, data)
	if err == nil && f.name != releaseName(api, v) {
		err = edited(file, 1, "it holds "+f.name)
	}
	return f.body, f.sum, err
}

// Lost lists the APIs that have snapshots and are no longer in the spec. A spec
// that is not named abi.yaml may share its folder with others, and has lost none.
func (p *Project) Lost() []string {
	if filepath.Base(p.File) != specName || p.Spec.Output.Versions == "" {
		return nil
	}
	var lost []string
	entries, _ := fs.ReadDir(p.files, p.Spec.Output.Versions) // no folder, no releases
	for _, e := range entries {
		if p.Spec.API(e.Name()) == nil && len(p.Released(e.Name())) > 0 {
			lost = append(lost, e.Name())
		}
	}
	return lost
}

func (p *Project) checkForLostAPIs() error {
	var errs []error
	for _, api := range p.Lost() {
		errs = append(errs, fault(spec.Pos{File: p.File}, "api-removed", "put it back or, to retire it, delete "+p.osPath(p.Spec.Output.Versions+"/"+api),
			"the API %s is released, but the spec no longer has it", api))
	}
	return errors.Join(errs...)
}
