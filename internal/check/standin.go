package check

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"abikit/core"
	"abikit/internal/family"
	"abikit/internal/lists"
	"abikit/internal/trial"
)

// findMajor moves the plugin to an earlier major if it asks for that. Its exports may fit both.
func (c *checker) findMajor(ctx context.Context) error {
	earlier := c.project.Earlier(c.family)
	if earlier == nil {
		return nil
	}
	if err := c.stageAmong(nil); err != nil {
		return err
	}
	result, err := c.runOnce(ctx, c.request())
	if err != nil {
		return err
	}
	asked, found := result.Last(trial.Described)
	if f := lists.Find(earlier, func(f *family.Family) bool { return f.Host.Oldest().Major == asked.Version.Major }); found && f != nil {
		c.family, c.Plugin.API, c.Plugin.title = f, f.Name, f.Title
	}
	return nil
}

// requireACall withholds a pass from a plugin that was only opened and closed.
func (c *checker) requireACall() {
	isCall := func(e trial.Event) bool { return e.Kind == core.Reached && e.Plugin == c.Plugin.Name }
	if c.Unreached != nil && c.count(Error) == 0 && !slices.ContainsFunc(c.newest, isCall) {
		c.NotRun = "none of its functions was called; give them roles in the spec, or /call one in a scenario"
		c.Cores, c.OldestPassed, c.Coverage = []Core{}, "", ""
	}
}

// allowForStandIn rewords or drops the findings that hold only for the built-in hosts.
func (c *checker) allowForStandIn() {
	for _, scenario := range c.scenarios {
		if c.has(assumedCapability) {
			for _, id := range c.project.Services(family.LeadingAnswers(bytes.NewReader(scenario.Text))) {
				c.Findings = slices.DeleteFunc(c.Findings, func(f Finding) bool {
					return f.Rule == assumedCapability && strings.Contains(f.Cause, " requires "+id+", ")
				})
			}
		}
	}
	if c.family == nil || !c.family.StandsIn {
		return
	}
	for i := range c.Findings {
		switch f := &c.Findings[i]; f.Rule {
		case offThread:
			f.Fix = "call it only on the thread that the header names"
		case unguardedMember:
			f.Fix = "test whether the table's size covers it, or declare the newer version"
			f.Cause = strings.Replace(f.Cause, "declares  but", "it", 1) // an API may give it no way to
		case hostImport:
			if c.OldestPassed != "" { // it has loaded, as a plugin that counts on libm does in any host
				f.Severity = Warning
			}
		}
	}
	c.requireACall()
}
