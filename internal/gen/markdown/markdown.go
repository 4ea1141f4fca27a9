// Package markdown writes a spec's reference: a page for each API and, if there
// are several, an index. The spec's docs are plain text, and stay text.
package markdown

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/cgen"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
)

// Emit returns the reference pages.
func Emit(set *contract.Set) (contract.Emitted, error) {
	out, s := contract.Emitted{Files: map[string][]byte{}}, set.Spec
	if s.Output.Reference == "" {
		return out, nil
	}
	helpers := cgen.HelpersOf(set)
	for i, api := range s.APIs {
		p := &page{set: set, api: api, helpers: helpers[i], sections: sectionsOf(s, api)}
		p.write()
		out.Files[path.Join(s.Output.Reference, fileName(api))] = p.bytes()
	}
	if len(s.APIs) > 1 {
		out.Files[path.Join(s.Output.Reference, "README.md")] = index(s)
	}
	return out, nil
}

func fileName(api *spec.API) string { return api.Name + ".md" }

// sectionsOf maps each name that has a section to the API whose page it is on. Of
// two majors that share a name, it takes the one that from sees.
func sectionsOf(s *spec.Spec, from *spec.API) map[string]*spec.API {
	sections := map[string]*spec.API{}
	for _, api := range slices.Concat(s.APIs, from.WithUsed()) {
		for _, d := range api.Decls {
			if _, isConst := d.(*spec.Const); !isConst {
				sections[d.Info().Name] = api
			}
		}
	}
	return sections
}

func index(s *spec.Spec) []byte {
	var p page
	var rows [][]string
	for _, api := range s.APIs {
		rows = append(rows, []string{
			fmt.Sprintf("[%s](%s)", code(api.Name), fileName(api)), prose.Current(api), codeCell(api.Header), p.cell(prose.Summary(api.Doc)),
		})
	}
	p.add("# API reference", table([]string{"API", "Version", "Header", "Subject"}, rows))
	return p.bytes()
}

// page is one API's page while it is written.
type page struct {
	set      *contract.Set
	api      *spec.API
	helpers  *cgen.Helpers
	sections map[string]*spec.API
	blocks   []string
}

// add appends the blocks that are not empty.
func (p *page) add(blocks ...string) {
	p.blocks = append(p.blocks, slices.DeleteFunc(blocks, func(b string) bool { return b == "" })...)
}

func (p *page) bytes() []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "<!-- %s -->\n", prose.Notice)
	for _, block := range p.blocks {
		b.WriteString("\n" + block + "\n")
	}
	return b.Bytes()
}

// link sets a name as code, linked to its section if it has one.
func (p *page) link(name string) string {
	switch api := p.sections[name]; api {
	case nil:
		return codeCell(name)
	case p.api:
		return fmt.Sprintf("[%s](%s)", codeCell(name), anchor(name))
	default:
		return fmt.Sprintf("[%s](%s%s)", codeCell(name), fileName(api), anchor(name))
	}
}

func (p *page) write() {
	p.add("# "+code(p.api.Name)+" "+prose.Current(p.api), codeBlock("#include <"+p.api.Header+">"), p.paragraphs(p.api.Doc))
	for _, paragraph := range p.helpers.Guide() {
		p.add(p.paragraphs(paragraph))
	}

	contents := len(p.blocks)
	var links []string
	for _, part := range []struct {
		title string
		write func()
	}{
		{"Exports", each(p, p.export)},
		{"Tables", each(p, p.functionTable)},
		{"Callbacks", each(p, p.callback)},
		{"Structs", each(p, p.structure)},
		{"Enums", each(p, p.enum)},
		{"Other declarations", each(p, p.other)},
		{"Constants", p.constants},
		{"Checks and helpers", p.checks},
		{"History", p.history},
	} {
		start := len(p.blocks)
		part.write()
		if len(p.blocks) > start {
			p.blocks = slices.Insert(p.blocks, start, "## "+part.title)
			links = append(links, fmt.Sprintf("[%s](%s)", part.title, anchor(part.title)))
		}
	}
	if len(links) > 1 {
		p.blocks = slices.Insert(p.blocks, contents, strings.Join(links, " · "))
	}
}

// each returns a function that offers write every declaration of its type.
func each[D spec.Decl](p *page, write func(D)) func() {
	return func() {
		for _, d := range p.api.Decls {
			if d, ok := d.(D); ok {
				write(d)
			}
		}
	}
}
