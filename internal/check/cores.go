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

// runOnEveryCore runs the plugin on the newest core and then on each older one.
// The runs take turns, because a plugin may hold a port or a lock.
func (c *checker) runOnEveryCore(ctx context.Context) error {
	newest := c.family.Host.Versions[0]
	request := trial.Request{
		Spec: c.project.File, Family: c.family.Name, Name: c.Plugin.Name, Plugins: c.plugins(), Only: c.only, Requires: c.requires,
		Capabilities: c.Capabilities, Scenario: c.Scenario,
		ThreadTime: threadTime, CountThreads: !c.goRuntime,
	}
	c.Exercise, c.Coverage = "default", coverage
	if c.Scenario != nil {
		c.Exercise, request.Answers = c.Scenario.Name, family.LeadingAnswers(bytes.NewReader(c.Scenario.Text))
	}
	members := map[string]cabi.Version{}
	for _, request.Version = range c.family.Host.Versions {
		if c.NotRun != "" {
			break
		}
		if n := len(c.Cores); n > 0 && c.Cores[n-1].Outcome == Gated {
			c.Cores = append(c.Cores, Core{request.Version.String(), Gated}) // The same gate stands in each.
			continue
		}
		result, err := c.runOnce(ctx, request)
		if err != nil {
			return err
		}
		for _, e := range result.Events {
			if e.Kind == trial.Called {
				members[e.Subject] = e.Version
			}
		}
		if request.Version == newest {
			if wrong, found := result.Last(trial.BadScenario); found && result.Has(trial.Done) && !result.Has(core.Crashed) {
				return errors.New(wrong.Subject)
			}
			// What an older core lacks may never come, so do not wait long for it.
			request.Patience, request.ThreadTime = max(leastPatience, 2*result.Took), olderThreadTime
		}
		c.judge(run{result, request.Version, request.Version == newest})
		request.CountThreads = request.CountThreads && !c.has(threadLeft)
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
	if len(c.libraryPath) > 0 {
		const variable, separator = "LD_LIBRARY_PATH", string(filepath.ListSeparator)
		child.Env = append(os.Environ(), variable+"="+join(separator, os.Getenv(variable), strings.Join(c.libraryPath, separator)))
	}
	return trial.Run(ctx, child, request, c.Timeout)
}
