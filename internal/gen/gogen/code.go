package gogen

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// runtimePackages are the packages that generated code may name.
var runtimePackages = map[string]string{
	"bind":    "abikit/core/bind",
	"cabi":    "abikit/sdk/go/cabi",
	"core":    "abikit/core",
	"cshared": "abikit/sdk/go/cabi/cshared",
	"native":  "abikit/core/native",
	"errors":  "errors",
	"fmt":     "fmt",
	"slices":  "slices",
}

var holeOrQualifier = regexp.MustCompile(`\$|\b(bind|cabi|core|cshared|native|errors|fmt|slices)\.([A-Z]\w*)`)

// src returns Go source with each $ replaced by the next argument: code, a list
// of code, an int, or an identifier. It is for expressions and short statements,
// which read better written out than chained. Users' text goes in only as
// jen.Lit or through [comment].
func src(template string, args ...any) *jen.Statement {
	s := jen.Null()
	text := func(t string) {
		if t != "" {
			s.Op(t)
		}
	}
	end := 0
	for _, m := range holeOrQualifier.FindAllStringSubmatchIndex(template, -1) {
		text(template[end:m[0]])
		end = m[1]
		if m[2] >= 0 {
			s.Qual(runtimePackages[template[m[2]:m[3]]], template[m[4]:m[5]])
			continue
		}
		switch arg := args[0].(type) {
		case jen.Code:
			s.Add(arg)
		case []jen.Code:
			s.List(arg...)
		case int:
			s.Op(strconv.Itoa(arg))
		case string:
			if name, ok := strings.CutPrefix(arg, "cabi."); ok {
				s.Qual(runtimePackages["cabi"], name)
			} else {
				s.Id(arg)
			}
		default:
			panic(fmt.Sprintf("gogen: %T in %q", arg, template))
		}
		args = args[1:]
	}
	text(template[end:])
	return s
}

// join puts op between the operands.
func join(op string, operands []jen.Code) jen.Code {
	s := jen.Add(operands[0])
	for _, o := range operands[1:] {
		s.Op(op).Add(o)
	}
	return s
}

// lines is a composite literal's body with one element a line.
func lines(elements ...jen.Code) jen.Code {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, elements...)
}

// body collects statements.
type body []jen.Code

func (b *body) add(template string, args ...any) { *b = append(*b, src(template, args...)) }

func (b *body) when(condition jen.Code, then ...jen.Code) {
	*b = append(*b, jen.If(condition).Block(then...))
}

const commentWidth = 84

// commentLines wraps paragraphs into line comments that stay comments whatever
// they hold.
func commentLines(paragraphs ...string) (out []string) {
	for _, p := range paragraphs {
		words := strings.FieldsFunc(strings.ToValidUTF8(p, " "), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
		if len(words) > 0 && len(out) > 0 {
			out = append(out, "//")
		}
		for i, word := range words {
			switch {
			case i > 0 && (len(out[len(out)-1])+len(word) < commentWidth || word == "+build"):
				out[len(out)-1] += " " + word
			case word == "+build": // at the start of a line it would be a build constraint
				out = append(out, `// "+build"`)
			default:
				out = append(out, "// "+word)
			}
		}
	}
	return out
}

// comment returns a doc comment to which a declaration is chained.
func comment(paragraphs ...string) *jen.Statement {
	s := jen.Null()
	for _, line := range commentLines(paragraphs...) {
		s.Comment(line).Line()
	}
	return s
}

// doc returns the comment of the Go form of an item: lead, the spec's own words,
// then any notes.
func (g *generator) doc(lead string, item *spec.Item, notes ...string) *jen.Statement {
	if g.api.First.Before(item.Since) {
		notes = append(notes, "Since "+item.Since.String()+".")
	}
	deprecated := ""
	if item.Deprecated != "" {
		deprecated = "Deprecated: " + item.Deprecated
	}
	return comment(lead+" "+item.Doc+" "+strings.Join(notes, " "), deprecated)
}

func versionLiteral(v spec.Version) jen.Code {
	if v.Minor == 0 {
		return src("cabi.Version{Major: $}", v.Major)
	}
	return src("cabi.Version{Major: $, Minor: $}", v.Major, v.Minor)
}
