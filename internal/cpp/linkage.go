package cpp

import (
	"slices"

	"abikit/internal/clex"
)

// LinkageMark is what a C++ compiler would find before Unit.Tokens[Index]. The
// marks come from the skipped branches, which spares a second reading as C++.
type LinkageMark struct {
	Index int
	Kind  LinkageKind
}

// LinkageKind is a form of extern "C".
type LinkageKind int

// The kinds of mark.
const (
	noLinkage     LinkageKind = iota
	OpensLinkage              // extern "C" {
	ClosesLinkage             // its }
	OneLinkage                // extern "C" for one declaration
	UnsureLinkage             // it stands among other C++
)

func linkageOf(tokens []clex.Token) LinkageKind {
	i := slices.IndexFunc(tokens, func(t clex.Token) bool { return t.Text == `"C"` })
	switch {
	case i < 0 && clex.TextAt(tokens, 0) == "}":
		return ClosesLinkage
	case i < 0:
		return noLinkage
	case clex.TextAt(tokens, i+1) == "{" && len(tokens) <= i+3: // some add a } under #if 0, for their editor
		return OpensLinkage
	case !slices.ContainsFunc(tokens, func(t clex.Token) bool { return t.Text == ";" || t.Text == "{" }):
		return OneLinkage
	}
	return UnsureLinkage
}

// skipCPlusPlus notes the linkage that a branch for C++ gives, by itself or through a macro.
func (p *preprocessor) skipCPlusPlus(tokens []clex.Token) {
	var text []clex.Token
	for start, end := 0, 0; start < len(tokens); start = end {
		end = lineEnd(tokens, start)
		switch line := tokens[start:end]; {
		case !isDirective(line[0]):
			text = append(text, line...)
		case len(line) > 3 && line[1].Text == "define" && linkageOf(line[3:]) != noLinkage:
			p.linkages[line[2].Text] = linkageOf(line[3:])
		}
	}
	p.markLinkage(linkageOf(text))
}

func (p *preprocessor) markLinkage(kind LinkageKind) {
	if kind != noLinkage {
		p.unit.Linkages = append(p.unit.Linkages, LinkageMark{len(p.unit.Tokens), kind})
	}
}
