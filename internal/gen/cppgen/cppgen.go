// Package cppgen writes header-only C++17 bindings, for hosts and for plugins.
//
// Each API gets up to three headers in the folder abikit beside its C header: what both
// sides share, the plugin's class, and the host. They stand on the hand-written headers in
// support, which hold all that does not depend on a spec.
package cppgen

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
)

//go:embed support
var support embed.FS

// folder holds the headers, below the C headers' folder.
const folder = "abikit"

// generator prints one header at a time.
type generator struct {
	contract.Emitted
	*names
	set *contract.Set

	api       *contract.API
	namespace string // that the text being printed stands in
}

// Emit returns the C++ headers of every API.
func Emit(set *contract.Set) (contract.Emitted, error) {
	g := &generator{Emitted: contract.Emitted{Files: map[string][]byte{}}, names: newNames(set), set: set}
	if set.Spec.Output.Include == "" {
		return g.Emitted, nil
	}
	for _, g.api = range set.APIs {
		if older := g.api.Succeeds; older != nil {
			g.gap(g.api.Pos, g.api.Name, "needs a library apart from "+older.Name+"'s, built with hidden visibility", "C++ links types of one name as one")
		}
		g.common()
		if hasEntryPoints(g.api) {
			g.plugin()
		}
		if hasHost(g.api) {
			g.host()
		}
	}
	return g.Emitted, fs.WalkDir(support, "support", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := support.ReadFile(name)
		g.put(name, string(text))
		return err
	})
}

func hasEntryPoints(api *contract.API) bool { return len(api.Exports) > 0 || api.Entry != nil }

func hasHost(api *contract.API) bool {
	return hasEntryPoints(api) || slices.ContainsFunc(api.Records, (*contract.Record).IsHostTable)
}

// commonFile has the API's plain name, unless the plugin's class needs that.
func (g *generator) commonFile(api *contract.API) string {
	if hasEntryPoints(api) {
		return g.apis[api].stem + "_common.hpp"
	}
	return g.apis[api].stem + ".hpp"
}

func (g *generator) hostFile(api *contract.API) string { return g.apis[api].stem + "_host.hpp" }

func (g *generator) put(name, text string) {
	g.Files[path.Join(g.set.Spec.Output.Include, folder, name)] = []byte("// " + prose.Notice + "\n\n" + text)
}

// file writes a header that includes others, of which the last is a support header.
func (g *generator) file(name string, about, includes []string, parts ...lines) {
	guard := strings.ToUpper("abikit_" + strings.ReplaceAll(name, ".", "_"))
	var included lines
	for _, include := range includes {
		included.addf(`#include "%s"`, include)
	}
	last := len(included) - 1
	g.put(name, paragraphs(
		append(comment(about...), "#ifndef "+guard, "#define "+guard), included[:last],
		slices.Concat(lines{"#ifdef __GNUC__", "#pragma GCC diagnostic push"}, g.quietWarnings(), lines{
			"#ifndef __clang__ // GCC holds a template's parameters against the globals of whoever uses it",
			`#pragma GCC diagnostic ignored "-Wshadow"`, "#endif", "#endif",
		}),
		included[last:], paragraphs(parts...), lines{"#ifdef __GNUC__", "#pragma GCC diagnostic pop", "#endif"}, lines{"#endif"},
	).String())
}

// quietWarnings turns off those that the spec's own declarations would bring on their bindings.
func (g *generator) quietWarnings() (pragmas lines) {
	for p := range g.api.Parts() {
		quiet := func(warning string, applies bool) {
			if line := `#pragma GCC diagnostic ignored "-W` + warning + `"`; applies && !slices.Contains(pragmas, line) {
				pragmas.add(line)
			}
		}
		quiet("deprecated-declarations", p.Deprecated != "")
		quiet("conversion", p.Field != nil && p.Field.Bitfield)
		quiet("address-of-packed-member", p.Field != nil && (p.Owner.Pack > 0 || p.Field.Packed))
	}
	return pragmas
}

// in returns what print makes inside a namespace below abikit.
func (g *generator) in(namespace string, print func() lines) lines {
	g.namespace = namespace
	body, full := print(), strings.TrimSuffix("abikit::"+namespace, "::")
	if len(body) == 0 {
		return nil
	}
	return paragraphs(lines{"namespace " + full + " {"}, body, lines{"} // namespace " + full})
}

func (g *generator) inOwn(print func() lines) lines { return g.in(g.apis[g.api].namespace, print) }

// title opens a header's comment.
func (g *generator) title(what string) string {
	title := cmp.Or(g.api.Title, g.api.Name)
	if g.api.Version != (spec.Version{}) {
		title += " " + prose.Current(g.api.API)
	}
	return fmt.Sprintf("%s, for C++17: %s.", title, what)
}

// common writes what hosts and plugins share. Classes are declared before the records that
// hold them, and defined once the records' codecs are declared.
func (g *generator) common() {
	includes := []string{"../" + g.api.Header}
	for _, used := range g.uses() {
		includes = append(includes, g.commonFile(used))
	}
	records, tables := g.recordsInOrder(), g.tables()
	g.file(g.commonFile(g.api), []string{g.title("its records, callbacks and tables"), "", g.api.Doc}, append(includes, "support/call.hpp"),
		g.inOwn(func() lines {
			return paragraphs(g.forward(records), each(g.callbacks(), g.callbackClass), each(tables, g.client), each(records, g.mirror))
		}),
		g.in("detail", func() lines { return paragraphs(each(records, g.codec), each(records, g.codecMethods)) }),
		g.inOwn(func() lines {
			served := slices.DeleteFunc(slices.Clone(tables), (*contract.Record).IsHostTable)
			return paragraphs(each(g.callbacks(), g.callbackMethods), each(tables, g.clientMethods), each(tables, g.filledCheck), g.served(served))
		}))
}

func (g *generator) uses() (used []*contract.API) {
	for _, api := range g.set.APIs {
		if slices.Contains(g.api.Uses, api.API) {
			used = append(used, api)
		}
	}
	return used
}

func (g *generator) gap(pos spec.Pos, subject, effect, cause string) {
	gap := contract.Gap{Pos: pos, Language: "C++", Subject: subject, Effect: effect, Cause: cause}
	if !g.noted[gap] {
		g.noted[gap] = true
		g.Gaps = append(g.Gaps, gap)
	}
}
