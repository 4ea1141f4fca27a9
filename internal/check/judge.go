package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"abikit/core"
	"abikit/internal/build"
	"abikit/internal/lazy"
	"abikit/internal/textwrap"
	"abikit/internal/trial"
	"abikit/sdk/go/cabi"
)

// run is the trial on one core.
type run struct {
	*trial.Result
	version cabi.Version
	newest  bool
}

// judge turns the runs on one core into findings and an outcome, and says if it should be the last.
func (c *checker) judge(runs []run) {
	findings := c.alone
	c.alone = nil
	for _, r := range runs {
		findings = append(findings, c.findingsOf(r)...)
	}
	last := runs[len(runs)-1]
	some := func(kind trial.Kind) bool { return slices.ContainsFunc(runs, func(r run) bool { return r.Has(kind) }) }
	outcome := Passed
	switch {
	case slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Error }):
		outcome = Failed
	case some(trial.Gated):
		outcome = Gated
	case hasRule(findings, declinesCore):
		outcome = Declined
	case hasRule(findings, scenarioDiffers):
		outcome = Differs
	}
	c.Cores = append(c.Cores, Core{last.version.String(), outcome})
	for _, f := range findings {
		c.keep(f, last.version)
	}

	finished := !slices.ContainsFunc(runs, func(r run) bool { return !r.Has(trial.Done) })
	switch {
	case last.version == c.family.Host.Oldest():
	case last.Stopped != nil:
		c.NotRun = "on cores before " + last.version.String() + ", since that run had to be stopped"
	case last.newest && (!finished || slices.ContainsFunc([]trial.Kind{core.Refused, trial.Gated, trial.ProviderFailed, core.Crashed}, some)):
		c.NotRun = "on older cores, since it does not run on the newest"
	}
}

// endings are the ways in which the host says that the process is about to end.
var endings = []trial.Kind{core.Fatal, trial.ThreadOutlived, trial.Terminated, trial.Exited}

func (c *checker) findingsOf(r run) (findings []Finding) {
	if e, found := r.Last(trial.Described); found {
		c.Plugin.Version, c.Plugin.Declares = e.Subject, e.Version.String()
	}
	step := "starting"
	for _, e := range r.Events {
		if e.Kind == trial.Step {
			step = e.Subject
		}
		if f := c.findingOf(r, e, step); f.ID != "" {
			findings = append(findings, f)
		}
	}
	if f, found := c.sanitizerFinding(r, step); found {
		findings = append(slices.DeleteFunc(findings, func(f Finding) bool { return f.Rule == crash || f.Rule == exited }), f)
	} else if !r.Has(trial.Done) && !slices.ContainsFunc(endings, r.Has) {
		findings = append(findings, c.ending(r, step))
	}
	return withoutConsequences(findings)
}

func hasRule(findings []Finding, rules ...Rule) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return slices.Contains(rules, f.Rule) })
}

// withoutConsequences drops what merely follows from the plugin's having been stopped.
func withoutConsequences(findings []Finding) []Finding {
	stopped := hasRule(findings, crash, unguardedMember, exited, hang, sanitized)
	leftThread, threw := hasRule(findings, threadLeft), hasRule(findings, uncaught)
	return slices.DeleteFunc(findings, func(f Finding) bool {
		return stopped && slices.Contains([]Rule{scenarioFailed, scenarioDiffers, badCall}, f.Rule) || leftThread && (f.Rule == badCall || f.Rule == stillMapped) ||
			threw && f.Rule == refused
	})
}

// keep adds a finding, or another core to the one that has the same cause.
func (c *checker) keep(f Finding, version cabi.Version) {
	f.Cause = c.withoutScratch(f.Cause)
	i := slices.IndexFunc(c.Findings, func(known Finding) bool { return sameCause(known, f) })
	switch {
	case i < 0:
		f.Cores = []string{version.String()}
		for n, line := range f.Output {
			f.Output[n] = c.withoutScratch(line)
		}
		c.Findings = append(c.Findings, f)
	case c.Findings[i].Cores != nil && !slices.Contains(c.Findings[i].Cores, version.String()):
		c.Findings[i].Cores = append(c.Findings[i].Cores, version.String())
	}
}

// varying matches what differs between two runs that went the same way.
var varying = lazy.Regexp(`address 0x[0-9A-Fa-f]+`)

func sameCause(known, f Finding) bool {
	switch {
	case (known.Rule == pinned || known.Rule == threadLeft) && f.Rule == stillMapped:
		return true
	case known.Rule == scenarioFailed && f.Rule == scenarioDiffers:
		return strings.HasPrefix(f.Cause, known.Cause)
	case known.Rule != f.Rule:
		return false
	case f.gist != "":
		return varying().ReplaceAllString(known.gist, "") == varying().ReplaceAllString(f.gist, "")
	case slices.Contains([]Rule{threadLeft, hostImport, missingDependency}, f.Rule):
		return true
	}
	return varying().ReplaceAllString(known.Cause, "") == varying().ReplaceAllString(f.Cause, "")
}

func (c *checker) withoutScratch(text string) string {
	return build.Shorten(strings.ReplaceAll(text, c.plugins()+string(filepath.Separator), ""))
}

// findingOf returns the zero Finding for an event that is no cause for concern.
func (c *checker) findingOf(r run, e trial.Event, step string) Finding {
	finding := func(rule Rule, format string, args ...any) Finding {
		return Finding{Rule: rule, Cause: fmt.Sprintf(format, args...)}
	}
	if slices.Contains(endings, e.Kind) && e.Plugin != "" && e.Plugin != c.Plugin.Name {
		f := finding(requirementFailed, "%s, which ran beside it, ended the process while %s: %s", e.Plugin, step, e.Subject)
		f.gist = e.Plugin
		return r.withOutput(f)
	}
	switch e.Kind {
	case trial.Gated:
		if r.newest {
			return finding(refused, "even the newest core refuses it: %s", e.Subject)
		}
		if compareDotted(r.version.String(), c.Plugin.Declares) >= 0 {
			return finding(apiMismatch, "%s declares %s, but a core of that version refuses it: %s", c.family.Manifest, c.Plugin.Declares, e.Subject)
		}
	case core.Refused:
		return r.refusal(e)
	case trial.ProviderFailed:
		if r.newest {
			return finding(requirementFailed, "it requires %s, which is %s", e.Subject, e.Detail)
		}
		if !r.Has(trial.Gated) {
			return finding(declinesCore, "it requires %s, which does not run on an older core", e.Subject)
		}
	case trial.ReloadFailed:
		return r.withOutput(finding(reloadFailed, "it loaded once, but not again: %s", e.Subject))
	case trial.Beside:
		if other := c.named(e.Plugin); r.newest && other == nil && e.Beside != core.Crashed { // A crash is told of above.
			cause, _ := cutLines(e.Subject)
			return finding(requirementFailed, "it requires %s, which did not handle an error: %s", e.Plugin, cause)
		}
	case core.Caught:
		if r.newest || !r.Has(core.Refused) { // Throwing is a wrapper's way to decline a core.
			cause, stack := cutLines(e.Subject)
			cause = join(": ", prefixed("in ", e.Member), cause)
			return Finding{Rule: uncaught, Cause: fmt.Sprintf("while %s: %s", step, cause), Output: stack, gist: cmp.Or(strings.Join(stack, "\n"), e.Member, cause)}
		}
	case core.LeftHandler:
		return finding(handlerLeft, "%s", e.Subject)
	case trial.TimerLeft:
		return finding(timerLeft, "a timer from %s was still running after %s unloaded", e.Subject, c.itOrNeighbour())
	case trial.NewerField:
		return Finding{Rule: unguardedField, Member: e.Subject, Cause: fmt.Sprintf("declares %s but uses %s, added in %s", c.Plugin.Declares, e.Subject, e.Version)}
	case core.Crashed, core.Fatal:
		return c.crashFinding(r, e, step)
	case trial.ThreadOutlived:
		return r.withOutput(finding(threadLeft, "a thread was still running the plugin's code after it was unloaded, which ended the process"))
	case trial.Terminated:
		return r.withOutput(finding(threadLeft, "std::terminate ended the process while %s, as it does when a std::thread is destroyed without having been joined", step))
	case trial.Exited:
		return r.withOutput(finding(exited, "it ended the process while %s, by calling exit", step))
	case core.ScriptError, core.ScriptDisabled:
		cause, stack := cutLines(e.Subject)
		return Finding{Rule: scriptError, Cause: cause, Output: stack}
	case core.BadCall:
		if e.Cause == core.WrongThread {
			return Finding{Rule: offThread, Member: e.Member, Cause: strings.Replace(e.Subject, " and refused", ", and refused", 1)}
		}
		return Finding{Rule: badCall, Member: e.Member, Cause: e.Subject}
	case core.BadRegistration:
		return finding(badRegistration, "%s", e.Subject)
	case core.LeftMapped:
		if c.library != nil && !c.library.Go {
			return finding(stillMapped, "%s", e.Subject)
		}
	case trial.ThreadsLeft:
		n, _ := strconv.Atoi(e.Subject)
		return finding(threadLeft, "%s still running after %s unloaded", textwrap.Count(n, "thread"), c.itOrNeighbour())
	case trial.Unmet, trial.BadScenario:
		if r.newest {
			return finding(scenarioFailed, "%s", e.Subject)
		}
		return finding(scenarioDiffers, "%s; it ran without a fault, so it probably does without a newer feature", e.Subject)
	case trial.SelfCheckFailed:
		if r.newest {
			return finding(selfCheckFailed, "%s answered: %s", e.Subject, e.Detail)
		}
	case trial.Unexercised:
		return finding(notExercised, "%s was not run, since it needs the capability %s", e.Subject, e.Detail)
	case trial.Retained:
		return finding(retained, "its service table was handed out, so by design it stays mapped and reloads only with a restart")
	}
	return Finding{}
}

// itOrNeighbour words the blame for what is left when all plugins have gone.
func (c *checker) itOrNeighbour() string {
	if len(c.only) > 1 {
		return "the plugin and those beside it were"
	}
	return "the plugin was"
}

// cutLines parts an error's first line from the stack that may follow.
func cutLines(text string) (first string, rest []string) {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for _, line := range lines[1:] {
		rest = append(rest, strings.TrimSpace(line))
	}
	return lines[0], rest
}

// refusal tells apart the reasons for which a plugin did not load.
func (r run) refusal(e trial.Event) Finding {
	switch {
	case !r.newest:
		return r.withOutput(Finding{Rule: declinesCore, Cause: "it declines to load on an older core: " + e.Subject})
	case e.Cause == core.MissingSymbol:
		return Finding{Rule: hostImport, Cause: e.Subject}
	case e.Cause == core.MissingLibrary:
		return Finding{Rule: missingDependency, Cause: e.Subject}
	}
	return r.withOutput(Finding{Rule: refused, Cause: "it did not load: " + e.Subject})
}
