package specfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"abikit/internal/spec"

	"gopkg.in/yaml.v3"
)

// apiLoader builds one API.
type apiLoader struct {
	*spec.API
	source
	loader   *loader
	entry    entry
	progress progress
	skipped  bool

	visible  map[*apiLoader]bool // itself and all that it uses, however indirectly
	pending  []*symbol           // its declarations, in source order
	coming   spec.Version        // what "next" stands for
	nulls    spec.Null           // the rule for a pointer that states none
	self     *spec.Type          // what the word self stands for
	selfNode *yaml.Node          // where the first table with a self says so
	depth    int                 // of definitions that wait for another
}

type progress int

const (
	notStarted progress = iota
	underWay
	finished
)

const defaultMinorBits = 16

func (l *loader) newAPI(e entry) *apiLoader {
	a := &apiLoader{API: &spec.API{Pos: e.at("api"), Title: e.text("title", ""), Doc: e.text("doc", ""), Comment: e.comment()}, source: e.source, loader: l, entry: e}
	a.visible = map[*apiLoader]bool{a: true}
	a.Name, _ = e.conforming(e.get("api"), "api", apiNameForm)
	exports := slices.ContainsFunc(e.list("decls"), func(n *yaml.Node) bool {
		return lookup(n, "export") != nil || lookup(n, "variable") != nil && lookup(n, "role") != nil
	})
	a.Conventions = defaultConventions(a.Name, exports)
	a.Header = e.optional("header", pathForm, defaultHeader(a.Name))
	if a.Header == "" || a.Header == "." {
		a.Errorf(e.at("header"), badValue, "the header has no file name").Advise("leave the key out to get %s", defaultHeader(a.Name))
	}
	a.Prefix = e.optional("prefix", identifierForm, a.Prefix)
	a.MinorBits = e.number("minor_bits", 1, 31, a.MinorBits)
	a.nulls = word(e, "nulls", nullsWords, spec.NotNull)
	a.readMacros()
	a.readVersions()

	a.Includes = slices.Clone(defaultIncludes)
	if e.has("includes") {
		a.Includes = nil
	}
	for _, n := range e.list("includes") {
		name, _ := e.conforming(n, "include", pathForm)
		a.Includes = append(a.Includes, name)
	}
	for _, n := range e.list("waivers") {
		w := e.entry(n, waiverShape)
		w.need("rule", "the ID in brackets that ends the finding's first line")
		w.need("subject", "what the finding is about, such as demo_player.userid")
		if w.need("reason", "why the finding is acceptable") && w.text("reason", "?") == "" {
			a.Errorf(w.at("reason"), badValue, "the waiver's reason is empty").Advise("say why the finding is acceptable")
		}
		a.Waivers = append(a.Waivers, spec.Waiver{Rule: w.text("rule", ""), Subject: w.text("subject", ""), Reason: w.text("reason", ""), Pos: w.pos(n)})
	}
	return a
}

var (
	defaultIncludes = []string{"stddef.h", "stdint.h"}
	asIdentifier    = strings.NewReplacer(".", "_", "-", "_")
)

func defaultHeader(api string) string { return asIdentifier.Replace(api) + ".h" }

func defaultConventions(api string, exports bool) spec.Conventions {
	prefix := asIdentifier.Replace(api)
	upper := strings.ToUpper(prefix)
	c := spec.Conventions{
		Prefix:       prefix,
		MinorBits:    defaultMinorBits,
		MajorMacro:   upper + "_VERSION_MAJOR",
		MinorMacro:   upper + "_VERSION_MINOR",
		VersionMacro: upper + "_VERSION",
		MajorOfMacro: upper + "_VERSION_MAJOR_OF",
		MinorOfMacro: upper + "_VERSION_MINOR_OF",
		HasMacro:     upper + "_HAS",
		TargetMacro:  upper + "_TARGET_MINOR",
	}
	if exports {
		c.ExportMacro = upper + "_EXPORT"
	}
	return c
}

// defaultGo puts an API in the packages of the first API that it uses.
func defaultGo(a *spec.API) spec.GoOutput {
	if len(a.Uses) > 0 {
		return a.Uses[0].Go
	}
	stem := strings.ToLower(strings.ReplaceAll(asIdentifier.Replace(a.Name), "_", ""))
	stem = cmp.Or(strings.TrimSuffix(stem, "api"), stem)
	return spec.GoOutput{Plugin: stem + "api", Host: stem + "host"}
}

// readMacros takes a macros key as the whole list: an existing header has the
// macros that it has.
func (a *apiLoader) readMacros() {
	e := a.entry
	if e.has("macros") {
		e = e.entry(e.get("macros"), macrosShape)
	}
	for i, name := range macroNames(&a.Conventions) {
		pos := a.Pos
		if key := macrosShape.keys[i]; a.entry.has("macros") {
			*name, pos = e.optional(key, identifierForm, ""), e.at(key)
		}
		a.claim(*name, &symbol{api: a, pos: pos, kind: macrosShape.keys[i] + " macro"})
	}
}

func (a *apiLoader) use(used *apiLoader) {
	a.Uses = append(a.Uses, used.API)
	maps.Copy(a.visible, used.visible)
	a.self = cmp.Or(a.self, used.self)
	a.skipped = a.skipped || used.skipped
}

func (a *apiLoader) defineAll() {
	a.Go = defaultGo(a.API)
	if n := a.entry.get("go"); n != nil {
		e := a.entry.entry(n, goShape)
		a.Go = spec.GoOutput{Plugin: e.optional("plugin", pathForm, ""), Host: e.optional("host", pathForm, "")}
		if a.Go.Host != "" && (a.Go.Plugin == "" || a.Go.Plugin == a.Go.Host) {
			a.Errorf(e.at("host"), badValue, "the host's Go package needs a separate plugin package, which holds the types").Advise("give plugin a folder of its own")
		}
	}
	a.readThreads()
	a.readTargets()
	if a.selfNode != nil {
		a.self = a.selfType(a.selfNode)
	}
	for _, sym := range a.pending {
		a.define(sym, sym.pos)
	}
	a.checkSizes()
	a.checkLinks()
}

// include adds the standard header that declares s, unless it is there.
func (a *apiLoader) include(s spec.Scalar) {
	header := ""
	switch s {
	case "bool":
		header = "stdbool.h"
	case spec.VaList:
		header = "stdarg.h"
	case "size_t", "ptrdiff_t", "wchar_t":
		header = "stddef.h"
	case "ssize_t", "off_t":
		header = "sys/types.h"
	case "time_t":
		header = "time.h"
	case "char16_t", "char32_t":
		header = "uchar.h"
	default:
		if !strings.HasSuffix(string(s), "_t") {
			return
		}
		header = "stdint.h"
	}
	for api := range a.visible {
		if slices.Contains(api.Includes, header) {
			return
		}
	}
	a.Includes = append(a.Includes, header)
}
