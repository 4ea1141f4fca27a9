package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"abikit/core"
	"abikit/internal/build"
	"abikit/internal/family"
	"abikit/internal/lists"
	"abikit/internal/owned"
	"abikit/internal/scratch"
	"abikit/internal/trial"
)

// workspace is the plugins that are checked together. Each is put through its paces in turn,
// with the others loaded beside it.
type workspace struct {
	project  *family.Project
	checkers []*checker
	// newest holds the events of all runs on the newest core, where one plugin may have
	// reached another's registration, or set off another's bug.
	newest []trial.Event
	// leaks says that a plugin leaves a thread or a timer even alone, for which the others must not be blamed.
	leaks bool
}

// Run checks the plugins that paths stand for: libraries, folders with a manifest or with
// sources, and folders of those. An error means that there is no verdict.
func Run(ctx context.Context, paths []string, options Options) (*Reports, error) {
	members, err := build.Members(paths)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if found, _ := build.Members([]string{path}); found == nil {
			return nil, fmt.Errorf("%s holds no plugin: name a library, a folder with a plugin's sources or manifest, or a folder of those", path)
		}
	}
	if err := options.Variant.Suits(members); err != nil {
		return nil, err
	}
	makeScratch := scratch.ForLibraries
	if options.NoRun {
		makeScratch = func() (*scratch.Temp, error) { return scratch.Dir("") }
	}
	temp, err := makeScratch()
	if err != nil {
		return nil, err
	}
	defer temp.Remove()

	w := new(workspace)
	if w.project, err = family.Find(paths...); err != nil {
		return nil, err
	}
	for i, path := range members {
		w.checkers = append(w.checkers, newChecker(w, path, filepath.Join(temp.Path, strconv.Itoa(i)), options))
	}
	if err := w.check(ctx, paths); err != nil {
		return nil, err
	}
	return w.reports(), nil
}

func (w *workspace) check(ctx context.Context, paths []string) error {
	var builds errgroup.Group
	for _, c := range w.checkers {
		builds.Go(func() error { return c.prepare(ctx) })
	}
	err := builds.Wait()
	for _, c := range w.checkers {
		if c.BuildLog != nil {
			c.messages.WriteTo(c.BuildLog)
		}
	}
	if err != nil {
		return err
	}
	for i, c := range w.checkers {
		if twin := w.named(c.Plugin.Name); twin != w.checkers[i] {
			return fmt.Errorf("%s and %s are both called %s: check them apart", twin.Plugin.Path, c.Plugin.Path, c.Plugin.Name)
		}
		if err := c.gather(ctx); err != nil {
			return err
		}
	}
	if err := w.findScenarios(paths); err != nil {
		return err
	}
	return w.run(ctx)
}

// run has all the plugins in each one's runs, since no file need say that one uses another.
func (w *workspace) run(ctx context.Context) error {
	runnable := lists.Filter(w.checkers, func(c *checker) bool { return c.group != nil })
	for _, c := range runnable {
		if err := c.findMajor(ctx); err != nil {
			return err
		}
		if len(runnable) > 1 {
			if err := c.runAlone(ctx); err != nil {
				return err
			}
		}
	}
	for _, c := range runnable {
		if err := c.stageAmong(runnable); err != nil {
			return err
		}
		if err := c.runOnEveryCore(ctx); err != nil {
			return err
		}
		os.RemoveAll(c.plugins())
	}
	return nil
}

func (w *workspace) named(name string) *checker {
	return lists.Find(w.checkers, func(c *checker) bool { return c.Plugin.Name == name })
}

// findScenarios gives each plugin its own script. The first that runs also gets those that
// belong to them all, since it would be no use to play these for each.
func (w *workspace) findScenarios(paths []string) error {
	first := lists.Find(w.checkers, func(c *checker) bool { return c.group != nil })
	switch {
	case first == nil:
		return nil
	case first.Scenario != nil:
		first.scenarios = []*trial.Scenario{first.Scenario}
		return nil
	}
	var errs []error
	var played []string
	find := func(c *checker, dir string) {
		path := filepath.Join(dir, build.ScenarioFile)
		if !family.IsFile(path) || slices.ContainsFunc(played, func(other string) bool { return owned.SameFile(other, path) }) {
			return
		}
		scenario := &trial.Scenario{Name: build.ScenarioFile}
		if len(w.checkers) > 1 || c.scenarios != nil {
			scenario.Name = path
		}
		var err error
		scenario.Text, err = os.ReadFile(path)
		c.scenarios, played, errs = append(c.scenarios, scenario), append(played, path), append(errs, err)
	}
	for _, c := range w.checkers {
		find(c, pluginFolder(c.Plugin.Path))
	}
	for _, path := range paths {
		find(first, path)
	}
	return errors.Join(errs...)
}

func (w *workspace) reports() *Reports {
	all := &Reports{Verdict: Pass}
	for _, c := range w.checkers {
		c.judgeAmongOthers()
		c.allowForStandIn()
		all.Plugins = append(all.Plugins, c.conclude())
		if c.Verdict == Fail || all.Verdict == Pass {
			all.Verdict = c.Verdict
		}
	}
	return all
}

// judgeAmongOthers adds what takes the runs of all plugins to tell.
func (c *checker) judgeAmongOthers() {
	happened := func(kind trial.Kind, subject, plugin string) bool {
		return slices.ContainsFunc(c.newest, func(e trial.Event) bool {
			return e.Kind == kind && e.Subject == subject && (plugin == "" || e.Plugin == plugin)
		})
	}
	cutShort := c.NotRun != ""
	for _, e := range c.newest {
		switch {
		case e.Plugin != c.Plugin.Name:
		case e.Kind == trial.Beside:
			if f := besideFinding(e); !c.has(f.Rule) {
				c.Findings = append(c.Findings, f)
			}
		case e.Kind == core.Registered && !cutShort && !happened(core.Reached, e.Subject, e.Plugin) && !slices.Contains(c.Unreached, e.Subject):
			c.Unreached = append(c.Unreached, e.Subject)
			if why := lists.Find(c.newest, func(left trial.Event) bool { return left.Kind == trial.LeftToScript && left.Subject == e.Subject }); why.Detail != "" {
				c.Findings = append(c.Findings, Finding{Rule: Rule{notExercised.ID, Note, "reach it with /call in a scenario"}, Cause: e.Subject + " was not run: " + why.Detail})
			}
		case e.Kind == core.Sought && !happened(core.Registered, e.Subject, "") && !slices.Contains(c.sought, e.Subject):
			c.sought = append(c.sought, e.Subject)
		}
	}
	if c.sought != nil {
		c.add(notProvided, "it looked for what no plugin in the run provides: %s", firstFew(c.sought))
	}
}

// besideFinding is for trouble that a plugin had while another was being checked.
func besideFinding(e trial.Event) Finding {
	rule := map[trial.Kind]Rule{core.Caught: uncaught, core.ScriptError: scriptError}[e.Beside]
	if rule.ID == "" {
		rule = crash
	}
	cause, lines := cutLines(e.Subject)
	return Finding{Rule: rule, Cause: fmt.Sprintf("while %s was being checked: %s", e.Detail, cause), Output: lines}
}
