package cheader

import (
	"cmp"
	"fmt"

	"abikit/internal/spec"
)

// giveUp replaces what the current declaration defined, from c.entries[start]
// on, with an Unsupported for each of its names. The first carries its tokens.
func (c *converter) giveUp(start int) {
	d := c.decl
	for i := start; i < len(c.entries); i++ {
		if !isOpaque(c.entries[i].decl) {
			c.entries[i].decl = nil
		}
	}
	var all []*spec.Unsupported
	byName := map[string]*spec.Unsupported{}
	add := func(item spec.Item) *spec.Unsupported {
		if byName[item.Name] == nil {
			byName[item.Name] = &spec.Unsupported{Item: item, Reason: d.problem}
			all = append(all, byName[item.Name])
		}
		return byName[item.Name]
	}
	for _, name := range d.names {
		if u := add(c.wholeItem(name)); d.typedef {
			c.types[name.Text] = &spec.Type{Kind: spec.Named, Decl: u}
		}
	}
	ahead := ""
	for _, tag := range d.tags {
		item, known := c.wholeItem(tag.Token), c.tags[tag.Text]
		if typ := c.types[tag.Text]; typ == nil || typ.Decl != known && byName[tag.Text] == nil {
			item.Name = tag.keyword + " " + tag.Text
		} else if !d.typedef {
			ahead += forwardTypedef(tag.keyword, tag.Text)
		}
		u := add(item)
		c.tags[tag.Text] = u
		if known != nil {
			c.unplace(known)
			c.replaced[known] = u
		}
	}
	if len(all) == 0 {
		item := c.wholeItem(d.source[0])
		item.Name = formatLine(d.source[:min(len(d.source), 4)])
		add(item)
	}
	all[0].Tokens = ahead + d.text()
	for _, u := range all {
		c.place(u)
	}
}

func forwardTypedef(keyword, name string) string {
	return fmt.Sprintf("typedef %s %s %[2]s;\n", keyword, name)
}

// text returns d as C that stands on its own.
func (d *declaration) text() string {
	if d.pack > 0 && d.hasBraces() {
		return fmt.Sprintf("#pragma pack(push, %d)\n%s\n#pragma pack(pop)", d.pack, format(d.source))
	}
	return format(d.source)
}

func (c *converter) convertUnknown() {
	for _, name := range c.unknown {
		u := &spec.Unsupported{
			Item:   spec.Item{Name: name.Text, Pos: c.files.Pos(name.At)},
			Reason: "no header that was found defines this macro, so it was taken to be empty; define it with -D",
		}
		switch {
		case name.isType && c.systemType(name.Text) != nil:
		case name.isType && c.mode == assuming:
			c.undeclared[name.Text] = outsideType(name.Text, 0, 0)
		case name.isType:
			u.Reason = "no header that was found declares this type"
			c.undeclared[name.Text] = &spec.Type{Kind: spec.Named, Decl: u}
			c.placeAt(u, name.index)
		case c.mode != assuming:
			c.placeAt(u, name.index)
		case name.advises:
			c.ignored = append(c.ignored, Remark{name.Text + ", which no header that was read defines", name.At})
		}
	}
}

// typeNamed returns the type that a word stands for, or nil if it is none or a standard scalar.
func (c *converter) typeNamed(word string) *spec.Type {
	if t := c.types[word]; t != nil || isTypeWord(word) {
		return t
	}
	if t := c.undeclared[word]; t != nil || word == "" {
		return t
	}
	return c.systemType(word)
}

// unsupportedPart returns the Unsupported that a value of type t consists of, or nil.
func (c *converter) unsupportedPart(t *spec.Type) *spec.Unsupported {
	for {
		switch decl := cmp.Or(c.replaced[t.Decl], t.Decl).(type) {
		case *spec.Unsupported:
			return decl
		case *spec.Alias:
			t = decl.Type
			continue
		}
		if t.Kind != spec.Array {
			return nil
		}
		t = t.Elem
	}
}

func isOpaque(d spec.Decl) bool {
	s, ok := d.(*spec.Struct)
	return ok && s.Opaque
}
