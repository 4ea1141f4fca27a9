package check

import (
	"bytes"
	"slices"
	"strings"

	"abikit/internal/family"
)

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
}
