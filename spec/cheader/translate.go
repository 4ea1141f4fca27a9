package cheader

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"abikit/spec"
	"abikit/spec/cheader/internal/cpp"

	"modernc.org/cc/v4"
)

// listing is the text that cc reads: one declaration to a line, then a macro
// for each probe.
type listing struct {
	text    []byte
	lines   []line
	inexact bool // an attribute was left out, so cc may lay a struct out wrongly
}

// line is where a declaration stands in a listing.
type line struct {
	decl *declaration // nil for a line of our own
	stub *unknownName // the type that a line of our own stands in for
}

const listingName = "listing"

// translate sets p.ast, taking it from one of earlier if that has the same text.
func (p *program) translate(earlier []*reading) error {
	if len(p.probes) == 0 {
		return nil
	}
	needed := p.needed()
	p.listing = p.list(needed)
	for _, other := range earlier {
		if bytes.Equal(other.text, p.text) {
			p.ast = other.ast
			return nil
		}
	}
	for range maxMalformed + 1 { // each round leaves out what cc rejected in the last
		var err error
		if p.ast, err = p.run(p.text); err == nil {
			return nil
		}
		if !p.rejectNamed(err) && !p.rejectFirstFailing(needed) {
			return fmt.Errorf("%s: cannot be read as C: %w", p.unit.Files[0], err)
		}
		p.listing = p.list(needed)
	}
	return p.notC(p.decls[max(slices.IndexFunc(p.decls, func(d *declaration) bool { return d.rejected }), 0)])
}

func (p *program) run(text []byte) (ast *cc.AST, err error) {
	defer func() {
		if recover() != nil { // cc panics on some malformed input
			ast, err = nil, errors.New("the C parser gave up")
		}
	}()
	goos, goarch, _ := strings.Cut(p.target.Name, "/")
	abi, err := cc.NewABI(goos, goarch)
	if err != nil {
		return nil, err
	}
	config := &cc.Config{
		ABI: abi, ABILayout: true, EvalAllMacros: true, Header: true, IgnoreStaticAssert: true,
		DefaultSizeT: cc.ULongLong, DefaultPtrdiffT: cc.LongLong,
	}
	return cc.Translate(config, []cc.Source{{Name: listingName, Value: text}})
}

var (
	errorLine  = regexp.MustCompile(`(?m)^` + listingName + `:(\d+):\d+: (.*)$`)
	errorNoise = regexp.MustCompile(` \(\w+\.go:.*|` + listingName + `:\d+:\d+:?|TODO `)
)

// rejectNamed rejects the declarations that cc's errors name. After a syntax
// error cc has lost its place, so the errors that follow one are ignored.
func (p *program) rejectNamed(err error) (found bool) {
	for _, match := range errorLine.FindAllStringSubmatch(err.Error(), -1) {
		n, _ := strconv.Atoi(match[1])
		message := strings.TrimSpace(errorNoise.ReplaceAllString(match[2], ""))
		if n <= len(p.lines) && p.lines[n-1].decl != nil {
			p.lines[n-1].decl.reject("it cannot be read as C (" + message + ")")
			found = true
		}
		if n <= len(p.lines) && p.lines[n-1].stub != nil {
			p.lines[n-1].stub.invalid, found = true, true
		}
		if strings.Contains(message, "expected") {
			break
		}
	}
	return found
}

// rejectFirstFailing bisects for a declaration that cc fails on without saying where.
func (p *program) rejectFirstFailing(decls []*declaration) bool {
	n := sort.Search(len(decls)+1, func(n int) bool {
		_, err := p.run(p.list(decls[:n]).text)
		return err != nil
	})
	if n == 0 || n > len(decls) || decls[n-1].stubless {
		return false
	}
	d := decls[n-1]
	d.stubless = d.rejected
	d.reject("it cannot be read as C")
	return true
}

func (p *program) list(decls []*declaration) listing {
	var l listing
	l.own("int __predefined_declarator;")
	for _, s := range p.scalars {
		l.own(scalarTypedef(s, p.target))
	}
	for i, name := range p.unknown {
		if name.isType && !name.invalid {
			l.own("typedef int " + name.Text + ";")
			l.lines[len(l.lines)-1].stub = &p.unknown[i]
		}
	}
	pack := 0
	for _, d := range decls {
		if d.idleMember { // cc would write to standard error
			d.reject("a constant depends on it, and one of its members has no name")
		}
		switch {
		case d.rejected && d.typedef && !d.stubless:
			for _, name := range d.names {
				l.own("typedef int " + name.Text + ";")
			}
		case !d.rejected && d.form == ordinary:
			if d.pack != pack {
				pack = d.pack
				l.own("#pragma pack(" + strings.TrimPrefix(strconv.Itoa(pack), "0") + ")")
			}
			l.declare(d)
		}
	}
	// After a star and a syntax error, cc looks for a parenthesis even past the
	// end of its input, so the declarations and each probe end in one.
	l.own("int __last(void);")
	for _, text := range slices.Sorted(maps.Keys(p.probes)) {
		l.own("#define " + probeName(p.probes[text]) + " (" + text + ")")
	}
	return l
}

func (l *listing) own(text string) {
	l.text, l.lines = append(append(l.text, text...), '\n'), append(l.lines, line{})
}

// declare lists d with the attributes that sizeof depends on.
func (l *listing) declare(d *declaration) {
	attrs := d.attrs
	for i, t := range d.tokens {
		for ; len(attrs) > 0 && attrs[0].before == i; attrs = attrs[1:] {
			switch a := attrs[0]; {
			case textAt(d.tokens, i-1) == "enum": // cc parses none here,
			case t.Text == ",": // or here
				l.inexact = l.inexact || a.name == "packed" || a.name == "aligned"
			case a.name == "packed":
				l.text = append(l.text, " __attribute__((packed)) "...)
			case a.name == "aligned":
				l.text = fmt.Appendf(l.text, " __attribute__((aligned(%s))) ", probeText(a.args))
			}
		}
		if i > 0 && mayFuse(d.tokens[i-1], t) {
			l.text = append(l.text, ' ')
		}
		if t.Text != ";" || textAt(d.tokens, i-1) != ";" { // cc logs an empty member
			l.text = append(l.text, forCC(t)...)
		}
	}
	l.text, l.lines = append(l.text, '\n'), append(l.lines, line{decl: d})
}

// mayFuse reports whether two tokens need a space between them. Each space
// costs cc as much as a token.
func mayFuse(left, right cpp.Token) bool {
	const separators = "()[]{},;"
	if strings.IndexByte(separators, left.Text[0]) >= 0 || strings.IndexByte(separators, right.Text[0]) >= 0 {
		return false
	}
	return left.Kind == cpp.Number || (left.Kind == cpp.Punct) == (right.Kind == cpp.Punct) || left.Text == "."
}

// scalarTypedef declares a type of the standard headers. One that is 64 bits
// wide everywhere is a long long everywhere, so that targets can share a parse.
func scalarTypedef(s spec.Scalar, target *spec.Target) string {
	info := target.Scalar(s)
	switch {
	case s == spec.VaList:
		return fmt.Sprintf("typedef struct { void *words[%d]; } va_list;", info.Size/spec.PointerSize)
	case s == "bool":
		info.Canonical = "_Bool"
	case info.Size == 8 && info.Signed:
		info.Canonical = "long long"
	case info.Size == 8:
		info.Canonical = "unsigned long long"
	}
	return fmt.Sprintf("typedef %s %s;", info.Canonical, s)
}
