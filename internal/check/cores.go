package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"abikit/core"
	"abikit/internal/family"
	"abikit/internal/sanitizer"
	"abikit/internal/trial"
	"abikit/sdk/go/cabi"
)

const coverage = "This covers only the paths that were exercised."

// The real time that a plugin's threads get. Older cores get less, since there are many.
const (
	threadTime      = 100 * time.Millisecond
	olderThreadTime = 10 * time.Millisecond
	leastPatience   = 200 * time.Millisecond
)

// request describes the default exercise of the staged plugins on the newest core.
func (c *checker) request() trial.Request {
	request := trial.Request{
		Spec: c.project.File, Family: c.family.Name, Name: c.Plugin.Name, Version: c.family.Host.Versions[0],
		Plugins: c.plugins(), Only: c.only, Capabilities: c.Capabilities, ThreadTime: threadTime, CountThreads: !c.goRuntime,
	}
	for _, b := range c.group[1:] {
		request.Requires = append(request.Requires, b.plugin.Name)
	}
	for _, scenario := range c.scenarios {
		request.Answers = append(request.Answers, family.LeadingAnswers(bytes.NewReader(scenario.Text))...)
	}
	return request
}

// runAlone shows how the plugin does without a provider, and whose a thread that is left is.
func (c *checker) runAlone(ctx context.Context) error {
	if err := c.stageAmong(nil); err != nil {
		return err
	}
	request := c.request()
	result, err := c.runOnce(ctx, request)
	if err == nil && !result.Has(core.Refused) { // It may well decline to load alone.
		c.alone = c.findingsOf(run{result, request.Version, true})
		c.leaks = c.leaks || hasRule(c.alone, threadLeft, timerLeft)
	}
	return err
}

// runOnEveryCore runs the plugin on the newest core and then on each older one.
// The runs take turns, because a plugin may hold a port or a lock.
func (c *checker) runOnEveryCore(ctx context.Context) error {
	newest := c.family.Host.Versions[0]
	request := c.request()
	for _, scenario := range c.scenarios {
		c.Exercise += scenario.Name + ", "
	}
	c.Exercise, c.Coverage = c.Exercise+"default", coverage
	members := map[string]cabi.Version{}
	for _, request.Version = range c.family.Host.Versions {
		if c.NotRun != "" {
			break
		}
		if n := len(c.Cores); n > 0 && c.Cores[n-1].Outcome == Gated {
			c.Cores = append(c.Cores, Core{request.Version.String(), Gated}) // The same gate stands in each.
			continue
		}
		runs, err := c.runOnCore(ctx, request, request.Version == newest)
		if err != nil {
			return err
		}
		c.judge(runs)
		for _, r := range runs {
			for _, e := range r.Events {
				if e.Kind == trial.Called {
					members[e.Subject] = e.Version
				}
			}
			if r.newest { // What an older core lacks may never come, so do not wait long for it.
				request.Patience, request.ThreadTime = max(request.Patience, leastPatience, 2*r.Took), olderThreadTime
				c.newest = append(c.newest, r.Events...)
			}
		}
	}
	c.mergeTableCopy()
	for name, since := range members {
		c.Members = append(c.Members, Member{name, since.String()})
	}
	slices.SortFunc(c.Members, func(a, b Member) int {
		return cmp.Or(compareDotted(a.Since, b.Since), strings.Compare(a.Name, b.Name))
	})
	for _, tried := range c.Cores {
		if tried.Outcome == Failed {
			break // A core below one that fails is nothing to rely on.
		}
		if tried.Outcome == Passed {
			c.OldestPassed = tried.Version
		}
	}
	return nil
}

// runOnCore plays each scenario and then the default exercise, each in a game of its own.
func (c *checker) runOnCore(ctx context.Context, request trial.Request, newest bool) (runs []run, err error) {
	request.CountThreads = request.CountThreads && !c.leaks && !c.has(threadLeft)
	allAnswers := request.Answers
	for _, request.Scenario = range append(slices.Clip(c.scenarios), nil) {
		if request.Answers = allAnswers; request.Scenario != nil {
			request.Answers = family.LeadingAnswers(bytes.NewReader(request.Scenario.Text))
		}
		result, err := c.runOnce(ctx, request)
		if err != nil {
			return nil, err
		}
		if wrong, found := result.Last(trial.BadScenario); newest && found && result.Has(trial.Done) && !result.Has(core.Crashed) {
			return nil, errors.New(wrong.Subject)
		}
		runs = append(runs, run{result, request.Version, newest})
		if result.Stopped != nil || !result.Has(core.Loaded) {
			break // The next would end the same way.
		}
	}
	return runs, nil
}

// runOnce runs a trial in a fresh folder, so that none sees what another wrote.
func (c *checker) runOnce(ctx context.Context, request trial.Request) (*trial.Result, error) {
	request.Work = filepath.Join(c.scratch, request.Version.String())
	if err := os.MkdirAll(filepath.Join(request.Work, trial.ConfigDir), 0o755); err != nil {
		return nil, err
	}
	defer os.RemoveAll(request.Work)
	for _, file := range c.workFiles {
		if err := file.Into(request.Work); err != nil && !errors.Is(err, fs.ErrPermission) { // The plugin could not read it either.
			return nil, err
		}
	}
	child := exec.Command(c.Child[0], c.Child[1:]...)
	child.Env = sanitizer.Environ(sanitizer.Runtimes(c.libraries...), sanitizer.Exit)
	if len(c.libraryPath) > 0 {
		const variable, separator = "LD_LIBRARY_PATH", string(filepath.ListSeparator)
		child.Env = append(child.Env, variable+"="+join(separator, os.Getenv(variable), strings.Join(c.libraryPath, separator)))
	}
	return trial.Run(ctx, child, request, c.Timeout)
}
