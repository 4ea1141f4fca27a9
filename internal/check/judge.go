package check

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"abikit/core"
	"abikit/internal/trial"
	"abikit/sdk/go/cabi"
)

// run is the trial on one core.
type run struct {
	*trial.Result
	version cabi.Version
	newest  bool
}

// judge turns a run into findings and an outcome, and says if it should be the last.
func (c *checker) judge(r run) {
	if e, found := r.Last(trial.Described); found {
		c.Plugin.Version, c.Plugin.Declares = e.Subject, e.Version.String()
	}
	var findings []Finding
	step := "starting"
	for _, e := range r.Events {
		if e.Kind == trial.Step {
			step = e.Subject
		}
		if f := c.findingOf(r, e, step); f.ID != "" {
			findings = append(findings, f)
		}
	}
	if !slices.ContainsFunc([]trial.Kind{trial.Done, core.Fatal, trial.ThreadOutlived, trial.Terminated, trial.Exited}, r.Has) {
		findings = append(findings, c.ending(r, step))
	}
	findings = withoutConsequences(findings)

	outcome := Passed
	switch {
	case slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Error }):
		outcome = Failed
	case r.Has(trial.Gated):
		outcome = Gated
	case hasRule(findings, declinesCore):
		outcome = Declined
	case hasRule(findings, scenarioDiffers):
		outcome = Differs
	}
	c.Cores = append(c.Cores, Core{r.version.String(), outcome})
	for _, f := range findings {
		c.keep(f, r.version)
	}

	switch loaded := !r.Has(core.Refused) && !r.Has(trial.Gated) && !r.Has(trial.ProviderFailed); {
	case r.version == c.family.Host.Oldest():
	case r.Stopped != nil:
		c.NotRun = "on cores before " + r.version.String() + ", since that run had to be stopped"
	case r.newest && (!loaded || !r.Has(trial.Done) || r.Has(core.Crashed)):
		c.NotRun = "on older cores, since it does not run on the newest"
	}
}

func hasRule(findings []Finding, rules ...Rule) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return slices.Contains(rules, f.Rule) })
}

// withoutConsequences drops what merely follows from the plugin's having been stopped.
func withoutConsequences(findings []Finding) []Finding {
	stopped := hasRule(findings, crash, unguardedMember, exited, hang)
	leftThread := hasRule(findings, threadLeft)
	return slices.DeleteFunc(findings, func(f Finding) bool {
		return stopped && slices.Contains([]Rule{scenarioFailed, scenarioDiffers, badCall}, f.Rule) || leftThread && f.Rule == badCall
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
var varying = regexp.MustCompile(`address 0x[0-9A-Fa-f]+`)

func sameCause(known, f Finding) bool {
	switch {
	case known.Rule == pinned && f.Rule == stillMapped:
		return true
	case known.Rule == scenarioFailed && f.Rule == scenarioDiffers:
		return strings.HasPrefix(f.Cause, known.Cause)
	case known.Rule != f.Rule:
		return false
	case slices.Contains([]Rule{threadLeft, hostImport, missingDependency}, f.Rule):
		return true
	}
	return varying.ReplaceAllString(known.Cause, "") == varying.ReplaceAllString(f.Cause, "")
}

func (c *checker) withoutScratch(text string) string {
	return strings.ReplaceAll(text, c.plugins()+string(filepath.Separator), "")
}

// findingOf returns the zero Finding for an event that is no cause for concern.
func (c *checker) findingOf(r run, e trial.Event, step string) Finding {
	finding := func(rule Rule, format string, args ...any) Finding {
		return Finding{Rule: rule, Cause: fmt.Sprintf(format, args...)}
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
	case core.Crashed, core.Fatal:
		return c.crashFinding(r, e, step)
	case trial.ThreadOutlived:
		return r.withOutput(finding(threadLeft, "a thread was still running the plugin's code after it was unloaded, which ended the process"))
	case trial.Terminated:
		return r.withOutput(finding(threadLeft, "std::terminate ended the process while %s, as it does when a std::thread is destroyed without having been joined", step))
	case trial.Exited:
		return r.withOutput(finding(exited, "it ended the process while %s, by calling exit", step))
	case core.ScriptError, core.ScriptDisabled:
		return finding(scriptError, "%s", e.Subject)
	case core.BadCall:
		if e.Cause == core.WrongThread {
			return Finding{Rule: offThread, Member: e.Member, Cause: e.Member + " was called off the game thread, and refused"}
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
		return finding(threadLeft, "%s still running after the plugin was unloaded", plural(n, "thread"))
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
