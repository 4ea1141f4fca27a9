package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"abikit/core"
	"abikit/internal/build"
	"abikit/internal/lazy"
	"abikit/internal/sanitizer"
	"abikit/internal/trial"
)

// crashFinding names the member if the fault was a read past the end of a table.
func (c *checker) crashFinding(r run, e trial.Event, step string) Finding {
	if e.Missing.Name == "" {
		return r.withOutput(Finding{Rule: crash, Cause: fmt.Sprintf("while %s: %s", step, e.Subject), gist: e.Subject})
	}
	if e.AtTableEnd {
		c.readsAtEdge[r.version] = true
	}
	cause := fmt.Sprintf("declares %s but reads %s, added in %s", c.Plugin.Declares, e.Missing.Name, e.Missing.Since)
	return Finding{Rule: unguardedMember, Member: e.Missing.Name, Cause: cause}
}

// mergeTableCopy makes one finding of those that come from copying the whole table,
// which on every core faults at the first member that is missing.
func (c *checker) mergeTableCopy() {
	const tooManyForChance = 4
	whole := Finding{Rule: unguardedMember}
	var members []string
	others := slices.DeleteFunc(slices.Clone(c.Findings), func(f Finding) bool {
		if f.Rule == unguardedMember {
			members, whole.Cores = append(members, f.Member), append(whole.Cores, f.Cores...)
		}
		return f.Rule == unguardedMember
	})
	if len(members) >= tooManyForChance && len(c.readsAtEdge) == len(whole.Cores) {
		slices.Reverse(members)
		whole.Cause = fmt.Sprintf("declares %s but reads just past the end of each older table, as a copy of the whole struct does: %s", c.Plugin.Declares, firstFew(members))
		whole.Fix = "keep the pointer to the table, or copy only as many bytes as its size field states"
		c.Findings = append(others, whole)
	}
}

// ending explains a run whose process ended before its time, with no word from the host.
func (c *checker) ending(r run, step string) Finding {
	const firstWindowsException = 0xC0000000
	f, status := Finding{Rule: crash}, r.State.ExitCode()
	switch {
	case errors.Is(r.Stopped, trial.ErrTimeLimit):
		f = Finding{Rule: hang, Cause: fmt.Sprintf("it was still %s after %v", step, c.Timeout)}
		if e, found := r.Last(core.Hung); found {
			f.Cause += ": " + e.Subject
		}
	case errors.Is(r.Stopped, trial.ErrFlood):
		return Finding{Rule: outputFlood, Cause: fmt.Sprintf("it printed over %d MiB while %s", trial.MaxOutput>>20, step)}
	case status >= 0 && status < firstWindowsException && !strings.Contains(r.Output, "\ngoroutine "):
		f = Finding{Rule: exited, Cause: fmt.Sprintf("it ended the process while %s, with status %d", step, status)}
	default:
		f.Cause = fmt.Sprintf("while %s: the process died (%s)", step, cmp.Or(goFailure().FindString(r.Output), r.State.String()))
	}
	return r.withOutput(f)
}

// sanitizerFinding is the report, if any, that a sanitizer printed in a run.
func (c *checker) sanitizerFinding(r run, step string) (Finding, bool) {
	report, found := sanitizer.Parse(r.Output, build.IsOwn)
	if !found || sanitizer.Runtimes(c.libraries...) == nil {
		return Finding{}, false
	}
	cause := fmt.Sprintf("while %s: %s", step, join(" at ", report.Error, report.Place))
	return Finding{Rule: sanitized, Cause: cause, Output: report.Lines, gist: cmp.Or(report.Place, report.Error)}, true
}

// goFailure matches the first line of a Go runtime's dump.
var goFailure = lazy.Regexp(`(?m)^(panic: |fatal error: |SIG[A-Z]+: |Exception 0x).*`)

// withOutput adds the last lines that the run printed, up to any dump of goroutines.
func (r run) withOutput(f Finding) Finding {
	const lines, width = 8, 200
	output, _, _ := strings.Cut(r.Output, "\ngoroutine ")
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if line != "" {
			f.Output = append(f.Output, fmt.Sprintf("%.*s", width, line))
		}
	}
	f.Output = slices.Clone(f.Output[max(0, len(f.Output)-lines):])
	return f
}
