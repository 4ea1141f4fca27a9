package cheader

import (
	"slices"

	"abikit/internal/clex"
	"abikit/internal/cpp"
)

// linkage follows extern "C" through a unit.
type linkage struct {
	marks []cpp.LinkageMark // those still to come
	depth int
	once  bool
}

// skip takes a stray semicolon, or either end of an extern "C", and counts its tokens.
func (l *linkage) skip(tokens []clex.Token) int {
	switch {
	case tokens[0].Text == ";":
		return 1
	case tokens[0].Text == "}":
		l.apply(cpp.ClosesLinkage)
		return 1
	case tokens[0].Text != "extern" || clex.TextAt(tokens, 1) != `"C"`:
		return 0
	case clex.TextAt(tokens, 2) == "{":
		l.apply(cpp.OpensLinkage)
		return 3
	}
	l.apply(cpp.OneLinkage)
	return 2
}

func (l *linkage) apply(kind cpp.LinkageKind) {
	switch kind {
	case cpp.OpensLinkage:
		l.depth++
	case cpp.ClosesLinkage:
		l.depth = max(l.depth-1, 0)
	case cpp.OneLinkage:
		l.once = true
	}
}

// isC reports whether C++ gives C's linkage to the next declaration, which ends before token end.
func (l *linkage) isC(end int) bool {
	for ; len(l.marks) > 0 && l.marks[0].Index < end; l.marks = l.marks[1:] {
		l.apply(l.marks[0].Kind)
	}
	isC := l.once || l.depth > 0
	l.once = false
	return isC
}

// class is what C++ adds to a record and that bears on the ABI.
type class struct {
	name       string
	bases      string
	virtuals   []string
	destructor bool
}

var takesNoRoom = set("static typedef using friend template")

// reduceToC takes out of a record the members that only C++ has and that take no
// room, so that the rest can be judged as C.
func (d *declaration) reduceToC() {
	open := slices.IndexFunc(d.tokens, func(t clex.Token) bool { return t.Text == "{" })
	keyword := slices.IndexFunc(d.tokens, func(t clex.Token) bool { return t.Text != "typedef" })
	if first := clex.TextAt(d.tokens, keyword); open < 0 || d.form != ordinary || first != "struct" && first != "union" && first != "class" {
		return
	}
	d.class.name = d.tokens[keyword+1].Text
	if keyword+2 < open && d.tokens[keyword+2].Text == ":" {
		d.class.bases = formatLine(d.tokens[keyword+3 : open])
	}
	for start, end := open+1, clex.Closing(d.tokens, open); start < end; {
		member := d.tokens[start:end]
		n, call := memberLength(member)
		has := func(word string) bool {
			return slices.ContainsFunc(member[:n], func(t clex.Token) bool { return t.Text == word })
		}
		switch {
		case call > 0 && has("virtual"):
			d.class.virtuals = append(d.class.virtuals, member[call-1].Text)
		case call > 1 && member[call-2].Text == "~":
			d.class.destructor = !has("default")
		}
		if call > 0 || takesNoRoom[member[0].Text] || member[n-1].Text == ":" {
			d.strays = append(d.strays, stray{first: start, last: start + n - 1})
		}
		start += n
	}
	d.removeStrays()
	d.strays = nil
}

// memberLength measures the member or the label that tokens start with. For a
// method, it also gives the index of the bracket that opens its parameters.
func memberLength(tokens []clex.Token) (n, call int) {
	if first := tokens[0].Text; (first == "public" || first == "protected" || first == "private") && clex.TextAt(tokens, 1) == ":" {
		return 2, 0
	}
	for i := 0; i < len(tokens); i++ {
		switch text := tokens[i].Text; text {
		case ";":
			return i + 1, call
		case "(", "[", "{":
			if text == "(" && call == 0 && clex.TextAt(tokens, i+1) != "*" && clex.TextAt(tokens, i-1) != ")" {
				call = i
			}
			i = max(clex.Closing(tokens, i), i)
			if text == "{" && call > 0 {
				return i + 1, call
			}
		}
	}
	return len(tokens), call
}
