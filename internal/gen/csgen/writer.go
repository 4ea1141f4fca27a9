package csgen

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf16"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
	"abikit/internal/textwrap"
)

const width = 120

// writer collects lines of C#.
type writer struct {
	text  bytes.Buffer
	depth int
}

func (w *writer) linef(format string, args ...any) {
	fmt.Fprintf(&w.text, strings.Repeat("    ", w.depth)+format+"\n", args...)
}

// blank leaves one empty line, except at the top of a body.
func (w *writer) blank() {
	if b := w.text.Bytes(); !bytes.HasSuffix(b, []byte("\n\n")) && !bytes.HasSuffix(b, []byte("{\n")) {
		w.text.WriteByte('\n')
	}
}

func (w *writer) block(head string, body func()) {
	w.linef("%s", head)
	w.linef("{")
	w.depth++
	body()
	w.depth--
	w.linef("}")
}

var xmlText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// element writes a part of a doc comment, with each text on lines of its own.
func (w *writer) element(tag string, texts ...string) {
	room := width - 4*w.depth - len("/// ")
	var lines []string
	for _, text := range texts {
		for _, line := range prose.Lines(text) {
			lines = append(lines, textwrap.Lines(xmlText.Replace(line), max(room, width/2))...)
		}
	}
	switch {
	case lines == nil:
	case len(lines) == 1 && len(lines[0])+2*len(tag)+len("<></>") <= room:
		w.linef("/// <%s>%s</%[1]s>", tag, lines[0])
	default:
		w.linef("/// <%s>", tag)
		for _, line := range lines {
			w.linef("/// %s", line)
		}
		w.linef("/// </%s>", tag)
	}
}

// summary starts a member.
func (w *writer) summary(texts ...string) {
	w.blank()
	w.element("summary", texts...)
}

// describe starts a member with its doc, the rules that hold for it, and its minor if that
// is not the one that a reader would assume.
func (g *generator) describe(item *spec.Item, assumed spec.Version, rules ...string) {
	if assumed.Before(item.Since) {
		rules = append(rules, prose.SinceSentence(g.api.API, item))
	}
	if item.Doc == "" {
		g.summary(rules...)
	} else {
		g.summary(item.Doc)
		g.element("remarks", rules...)
	}
	if item.Deprecated != "" {
		g.linef("[Obsolete(%s)]", quote(item.Deprecated))
	}
}

// describeCall names the arguments too, as a function pointer's type cannot.
func (g *generator) describeCall(item *spec.Item, c *contract.Call) {
	var names []string
	for _, v := range c.Args {
		if v.Name != "" {
			names = append(names, v.Name)
		}
	}
	var args string
	if len(names) > 0 && len(names) == len(c.Args) {
		args = "Arguments: " + strings.Join(names, ", ") + "."
	}
	g.describe(item, g.api.First, args, prose.Join(prose.Params(c)...), prose.Join(prose.Result(c), prose.Refusals(c), prose.Thread(c.Signature)))
}

// quote spells text as a C# literal, in ASCII.
func quote(text string) string {
	var b strings.Builder
	for _, c := range utf16.Encode([]rune(text)) {
		switch {
		case c == '"' || c == '\\':
			b.WriteString(`\` + string(rune(c)))
		case c == '\n':
			b.WriteString(`\n`)
		case c < ' ' || c > '~':
			fmt.Fprintf(&b, `\u%04x`, c)
		default:
			b.WriteByte(byte(c))
		}
	}
	return `"` + b.String() + `"`
}
