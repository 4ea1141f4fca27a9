package family

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abikit"
	"abikit/core"
	"abikit/core/bind"
	"abikit/core/native"
	"abikit/core/sim"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/specfile"
	"abikit/internal/standin"
	"abikit/internal/trial"
	"abikit/sdk/go/cabi"
)

// Run is what one run asks of the hosts.
type Run struct {
	Versions map[string]cabi.Version // to present, by the API's name; the default is the newest
	Answers  []string                // from [LeadingAnswers]

	// These are for the plugins that the stand-in loads.
	Checks  bind.Options
	OnEvent func(core.Event)
}

// Release reads a name such as ru@1.1.
func (p *Project) Release(name string) (*Family, cabi.Version, error) {
	api, number, _ := strings.Cut(name, "@")
	version, err := spec.ParseVersion(number)
	f := p.Named(api)
	if err != nil || f == nil || version == (spec.Version{}) {
		first := p.Families[0]
		return nil, cabi.Version{}, fmt.Errorf("name a release of %s, such as %s@%s", strings.Join(p.Names(), " or "), first.Name, first.Host.Oldest())
	}
	if !slices.Contains(f.Host.Versions, cabi.Version(version)) {
		return nil, cabi.Version{}, fmt.Errorf("there is no %s API %s: choose %s to %s", api, version, f.Host.Oldest(), f.Host.Versions[0])
	}
	return f, cabi.Version(version), nil
}

// LeadingAnswers returns what follows /answer on the lines that a script starts with.
// They take effect before any plugin loads.
func LeadingAnswers(script io.Reader) (answers []string) {
	for lines := bufio.NewScanner(script); lines.Scan(); {
		line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
		if words := strings.Fields(line); len(words) > 1 && words[0] == "/answer" {
			answers = append(answers, line[len(words[0]):])
		} else if line != "" && line[0] != '#' {
			break
		}
	}
	return answers
}

// Attach gives a game the stand-in host, and has the real hosts follow the project's spec.
// The options must be complete otherwise, and start one game.
func (p *Project) Attach(o *sim.Options, run Run) (*standin.Host, error) {
	host, err := p.standIn(run)
	if err != nil {
		return nil, err
	}
	for _, f := range p.Families {
		if version, stated := run.Versions[f.Name]; !f.StandsIn {
			if !stated {
				version = f.Host.Versions[0]
			}
			f.Host.amend(o, version, host)
		}
	}
	o.StandIn = host
	return host, nil
}

// Services returns the ids of those that the stand-in provides, given a script's leading answers.
func (p *Project) Services(answers []string) []string {
	host, err := p.standIn(Run{Answers: answers})
	if err != nil {
		return nil // A run reports that.
	}
	return host.Services()
}

func (p *Project) standIn(run Run) (*standin.Host, error) {
	p = p.forRun(run)
	config := standin.Config{Versions: run.Versions, APIOf: p.standsInFor, Checks: run.Checks, OnEvent: run.OnEvent}
	if p.spec != nil {
		config.Specs = append(config.Specs, p.spec)
	}
	if slices.ContainsFunc(Builtin, func(f *Family) bool { return p.Named(f.Name) == f }) {
		builtin, err := specfile.LoadFS(abikit.Files, path.Join("spec", "abi.yaml"))
		if err != nil {
			return nil, err
		}
		config.Specs = append(config.Specs, builtin)
	}
	host := standin.New(config)
	for _, line := range run.Answers {
		host.Answer(line) // The script says it again, and a mistake then has its place.
	}
	return host, nil
}

// forRun leaves out the other majors of an API that the spec keeps several of, and what is
// built on those. They share their names, so a run has the one that it names, or else the last.
func (p *Project) forRun(run Run) *Project {
	if p.spec == nil {
		return p
	}
	first := func(api *spec.API) *spec.API {
		for api.Succeeds != nil {
			api = api.Succeeds
		}
		return api
	}
	chosen := map[*spec.API]*spec.API{}
	for _, api := range p.spec.APIs {
		if rival := chosen[first(api)]; rival == nil || run.Versions[rival.Name] == (cabi.Version{}) {
			chosen[first(api)] = api
		}
	}
	part := &Project{File: p.File, spec: new(spec.Spec)}
	for _, api := range p.spec.APIs {
		if chosen[first(api)] == api && !slices.ContainsFunc(api.Uses, func(used *spec.API) bool { return part.spec.API(used.Name) == nil }) {
			part.spec.APIs = append(part.spec.APIs, api)
		}
	}
	part.Families = lists.Filter(p.Families, func(f *Family) bool { return !f.StandsIn || part.spec.API(f.Name) != nil })
	return part
}

// standsInFor names the API as whose plugin the stand-in loads a file, or returns "".
// In a project with such an API, no other host gets a library that is nobody's.
func (p *Project) standsInFor(library string) string {
	own := lists.Find(p.Families, func(f *Family) bool { return f.StandsIn })
	if own == nil || !IsFile(library) || native.IsPrivateCopy(library) || strings.HasPrefix(filepath.Base(library), ".") {
		return ""
	}
	switch f, err := p.OfLibrary(library); {
	case err == nil && f.StandsIn:
		return f.Name
	case err != nil && IsLibraryName(library):
		return own.Name
	}
	return ""
}

// Drive returns what exercises the plugin of a trial.
func Drive(s *trial.Session) (trial.Driver, error) {
	p, err := Open(s.Spec)
	if err != nil {
		return nil, err
	}
	d := &attached{Session: s, project: p}
	if f := p.Named(s.Family); f.StandsIn {
		d.Driver = standInDriver{d}
	} else {
		d.Driver = f.Host.drive(s)
	}
	return d, nil
}

// attached adds the stand-in to a family's own driver.
type attached struct {
	trial.Driver
	*trial.Session
	project *Project
	standIn *standin.Host
}

func (a *attached) Configure(o *sim.Options) (err error) {
	if err := a.Driver.Configure(o); err != nil {
		return err
	}
	// Reading the built-in spec would take as long as the rest of the trial.
	if a.Spec == "" && a.Answers == nil && (a.Scenario == nil || !slices.ContainsFunc([]string{"/answer", "/call"}, a.Scenario.Mentions)) {
		return nil
	}
	run := Run{Versions: map[string]cabi.Version{a.Family: a.Version}, Answers: a.Answers, Checks: a.Checks(), OnEvent: a.Heard}
	a.standIn, err = a.project.Attach(o, run)
	return err
}

func (a *attached) Exercise() {
	a.Driver.Exercise()
	if a.standIn != nil {
		a.standIn.Exercise(a.Name,
			func(name string) { a.Note(trial.Step, "calling "+name) },
			func(name, why string) { a.Add(trial.Event{Kind: trial.LeftToScript, Subject: name, Detail: why}) })
		a.Server.Frame()
	}
}

// standInDriver is that of a plugin which the stand-in loads.
type standInDriver struct{ *attached }

func (standInDriver) Configure(*sim.Options) error { return nil }

func (d standInDriver) Describe() {
	if needs := d.standIn.Needs(d.Name); needs != (cabi.Version{}) {
		d.Add(trial.Event{Kind: trial.Described, Version: needs})
	}
}

// Exercise has nothing to add to what the stand-in does in every trial.
func (standInDriver) Exercise() {}

func (d standInDriver) Reload() { d.standIn.Reload(d.Name) }

func (d standInDriver) Unload() { d.standIn.Unload(d.Name) }

// stageLibrary copies a plugin that is only a library. It may read whatever lies beside it.
func stageLibrary(p *Plugin) (Staging, error) {
	s := Staging{Plugin: []Copy{{p.Path, filepath.Base(p.Path)}}}
	for _, sibling := range FilesIn(filepath.Dir(p.Path), IsLibraryName) {
		if sibling != p.Path {
			s.Libraries = append(s.Libraries, Copy{sibling, filepath.Base(sibling)})
		}
	}
	return s, nil
}
