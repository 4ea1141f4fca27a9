package rustgen

import (
	"fmt"
	"strings"

	"abikit/internal/gen/prose"
	"abikit/internal/lazy"
	"abikit/internal/spec"
	"abikit/internal/textwrap"
)

var (
	// special matches a URL, a word with any member that follows it, or a mark of Markdown.
	special = lazy.Regexp("https?://[\\w./#?=&%~+:@-]*[\\w/]|\\w+(\\.[a-z_]\\w*)?|[\\\\`*\\[\\]<>|&~]")

	// blockMark matches what would make a line a heading, a list or a rule.
	blockMark = lazy.Regexp(`^[#+=-]|^\d+[.)]`)
)

// markdown makes a spec's text read as it was written, so that none of it becomes a
// doctest, a link or HTML.
func markdown(text string) string {
	return escapeBlock(special().ReplaceAllStringFunc(text, func(word string) string {
		switch {
		case strings.Contains(word, "://"):
			return "<" + word + ">"
		case len(word) > 1 && strings.Contains(word, "_"):
			return "`" + word + "`"
		case len(word) == 1 && strings.Contains("\\`*_[]<>|&~", word):
			return `\` + word
		}
		return word
	}))
}

func escapeBlock(text string) string {
	return blockMark().ReplaceAllStringFunc(text, func(mark string) string { return mark[:len(mark)-1] + `\` + mark[len(mark)-1:] })
}

// docs adds a comment with a paragraph for each of the texts' own.
func docs(c code, texts ...string) code {
	for _, text := range texts {
		for paragraph := range strings.SplitSeq(strings.Join(prose.Lines(text), "\n"), "\n\n") {
			if paragraph = prose.Join(strings.Split(paragraph, "\n")...); paragraph != "" {
				c = c.paragraph(markdown(paragraph))
			}
		}
	}
	return c
}

// paragraph adds Markdown to a comment.
func (c code) paragraph(text string) code {
	if len(c) > 0 {
		c = append(c, "///")
	}
	return append(c, "/// "+text)
}

func innerDocs(texts ...string) code {
	c := docs(nil, texts...)
	for i, text := range c {
		c[i] = "//!" + text[len("///"):]
	}
	return c
}

// about returns an item's doc, and then the sentences and its minor.
func (g *generator) about(item *spec.Item, sentences ...string) code {
	if item.Since != g.api.First {
		sentences = append(sentences, prose.SinceSentence(g.api.API, item))
	}
	return docs(nil, item.Doc, prose.Join(sentences...))
}

// partOf hides the minor of a part that came with its whole.
func (g *generator) partOf(whole declared, part *spec.Item) *spec.Item {
	item := *part
	if item.Since == whole.Info().Since {
		item.Since = g.api.First
	}
	return &item
}

// docs returns all that stands above an item.
func (g *generator) docs(item *spec.Item, sentences ...string) code {
	return append(g.about(item, sentences...), deprecation(item)...)
}

func deprecation(item *spec.Item) code {
	if item.Deprecated == "" {
		return nil
	}
	return line("#[deprecated = %s]", quote(markdown(prose.Join(prose.Lines(item.Deprecated)...))))
}

func wrapComment(indent, text string) (lines []string) {
	marks, text, _ := strings.Cut(text, " ")
	for i, part := range textwrap.Lines(text, width-len(indent+marks+" \\")) {
		if i > 0 {
			part = escapeBlock(part)
		}
		lines = append(lines, indent+marks+" "+part)
	}
	if lines == nil {
		return []string{indent + marks}
	}
	return lines
}

// quote returns a literal in ASCII. Only a C string or a byte string can hold one that is not UTF-8.
func quote(text string) string {
	var b strings.Builder
	for i, r := range text {
		switch {
		case r == '"', r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case ' ' <= r && r <= '~':
			b.WriteRune(r)
		case r < 0x80, !strings.HasPrefix(text[i:], string(r)):
			fmt.Fprintf(&b, `\x%02x`, text[i])
		default:
			fmt.Fprintf(&b, `\u{%x}`, r)
		}
	}
	return `"` + b.String() + `"`
}
