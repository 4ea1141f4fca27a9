package markdown

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/gen/prose"
	"abikit/internal/spec"
)

// checks lists what the header derives from the API.
func (p *page) checks() {
	api, helpers := p.api, p.helpers
	var rows [][]string
	row := func(name, params, meaning string) {
		if name != "" {
			rows = append(rows, []string{codeCell(name + params), p.cell(meaning)})
		}
	}
	row(api.MajorMacro, "", "The header's major.")
	row(api.MinorMacro, "", "The header's minor, or the one that is targeted.")
	row(api.VersionMacro, "", fmt.Sprintf("Both in one number, with the minor in the low %d bits.", api.MinorBits))
	row(api.MajorOfMacro, "(v)", "The major of a packed version.")
	row(api.MinorOfMacro, "(v)", "The minor of a packed version.")
	row(api.ExportMacro, "", "Exports an entry point.")
	row(api.HasMacro, "(ptr, member)", "Whether ptr is not NULL and its size field covers the member.")
	row(helpers.HasByVersion, "(api, type, member)", "Whether the host is new enough to know the member.")
	row(api.TargetMacro, "", "Define it as the oldest minor to support. A newer member then compiles only through its accessor.")
	if helpers.Gate != "" {
		row(helpers.Gate+"_version", "(plugin_major, plugin_minor, host_major, host_minor)", "For hosts: whether a plugin of that version may load.")
		if helpers.PluginInfo != nil {
			row(helpers.Gate+"_plugin", "(info, host_major, host_minor)", "The same for a whole "+helpers.PluginInfo.Record.Name+", which may be NULL or short.")
		}
		row(helpers.Gate+"_reason", "(verdict)", "The gate's verdict in words.")
	}
	p.add(table([]string{"Name", "Purpose"}, rows))
	p.structHelpers()
}

func (p *page) structHelpers() {
	var rows [][]string
	accessors := false
	optional := func(name string) string {
		if name == "" {
			return ""
		}
		return code(name + "(to, from)")
	}
	for _, s := range p.helpers.Structs {
		rows = append(rows, []string{p.link(s.Name), code(s.SizeAt + "(minor)"), optional(s.CopyIn), optional(s.CopyOut)})
		accessors = accessors || len(s.Later) > 0
	}
	p.add(table([]string{"Struct", "Size at a minor", "Read the other side's, zeroing what it lacks", "Fill the other side's, as far as it goes"}, rows))
	if accessors {
		p.add("A member that a later minor added has an accessor named `STRUCT_MEMBER`. For a function, it returns the function or NULL. " +
			"For a field, it stores the value through its last argument and returns 1, or returns 0.")
	}
}

// history lists what each minor after the first added, newest first.
func (p *page) history() {
	added, grown := map[spec.Version][]string{}, map[spec.Version][]string{}
	note := func(item *spec.Item, container spec.Version, text string) {
		if container.Before(item.Since) && item.Name != "" {
			added[item.Since] = append(added[item.Since], text)
		}
	}
	for _, d := range p.api.Decls {
		item := d.Info()
		note(item, p.api.First, p.link(item.Name))
		switch d := d.(type) {
		case *spec.Struct:
			for _, f := range d.Fields {
				note(&f.Item, item.Since, code(d.Name+"."+f.Name))
			}
		case *spec.Enum:
			for _, v := range d.Values {
				note(&v.Item, item.Since, code(v.Name))
			}
		}
	}
	for _, s := range p.helpers.Structs {
		for _, step := range s.Layouts[0].Sizes {
			size := p.perTarget(func(target int) int { return s.Layouts[target].Sizes.At(step.Since) })
			grown[step.Since] = append(grown[step.Since], code(s.Name)+" "+size)
		}
	}

	var rows [][]string
	for _, v := range slices.Backward(p.api.Minors()) {
		if v == p.api.First {
			added[v] = []string{"All the rest"}
		}
		rows = append(rows, []string{prose.Version(p.api, v), strings.Join(added[v], ", "), strings.Join(grown[v], ", ")})
	}
	if len(rows) > 1 {
		p.add(table([]string{"Minor", "Added", "Sizes from then on"}, rows))
	}
}
