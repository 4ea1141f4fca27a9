package gogen

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// lineWidth is the length, less indentation, past which a line is broken.
const lineWidth = 104

// polish lays out valid Go as a person would, beyond what gofmt does: imports in
// groups, one type for neighbouring parameters, and long lines broken.
func polish(source []byte, module string) ([]byte, error) {
	source, err := format.Source(source)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	e := &editor{source: source, base: int(file.FileStart)}
	e.groupImports(file, module)
	ast.Inspect(file, func(n ast.Node) bool {
		if f, ok := n.(*ast.FuncType); ok {
			e.shareTypes(f.Params)
			e.shareTypes(f.Results)
		}
		return true
	})
	e.breakLines(file, false)
	return format.Source(e.apply())
}

// editor collects changes to a source text.
type editor struct {
	source []byte
	base   int
	edits  []edit
}

type edit struct {
	from, to int
	text     string
}

func (e *editor) offset(p token.Pos) int { return int(p) - e.base }

func (e *editor) text(n ast.Node) []byte { return e.source[e.offset(n.Pos()):e.offset(n.End())] }

func (e *editor) replace(from, to token.Pos, text string) {
	e.edits = append(e.edits, edit{e.offset(from), e.offset(to), text})
}

func (e *editor) insert(at token.Pos, text string) { e.replace(at, at, text) }

func (e *editor) apply() (out []byte) {
	slices.SortStableFunc(e.edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	end := 0
	for _, c := range e.edits {
		out, end = append(append(out, e.source[end:c.from]...), c.text...), c.to
	}
	return append(out, e.source[end:]...)
}

// groupImports orders them as the standard library, abikit, and the module's own.
func (e *editor) groupImports(file *ast.File, module string) {
	if len(file.Imports) < 2 {
		return
	}
	var groups [3]string
	cgo := ""
	for _, spec := range file.Imports {
		line := string(e.text(spec)) + "\n"
		switch path := strings.Trim(spec.Path.Value, `"`); {
		case path == "C":
			cgo = "import \"C\"\n\n"
		case strings.HasPrefix(path, "abikit/"):
			groups[1] += line
		case strings.HasPrefix(path+"/", module+"/"):
			groups[2] += line
		default:
			groups[0] += line
		}
	}
	e.replace(file.Decls[0].Pos(), file.Decls[0].End(), cgo+"import (\n"+strings.Join(groups[:], "\n")+")")
}

func (e *editor) shareTypes(list *ast.FieldList) {
	for i := 0; list != nil && i+1 < len(list.List); i++ {
		if f, next := list.List[i], list.List[i+1]; f.Names != nil && bytes.Equal(e.text(f.Type), e.text(next.Type)) {
			e.replace(f.Names[len(f.Names)-1].End(), f.Type.End(), "")
		}
	}
}

// breakLines breaks the lists below root that are on a long line, outermost first.
// alone says that root now has a line to itself.
func (e *editor) breakLines(root ast.Node, alone bool) {
	ast.Inspect(root, func(n ast.Node) bool {
		if n == nil {
			return false
		}
		items, open, closing := e.listOf(n)
		if len(items) < 2 {
			return true
		}
		first, last := e.offset(items[0].Pos()), e.offset(items[len(items)-1].End())
		width := e.widthAt(first)
		if alone {
			width = len(e.text(root))
		}
		if width <= lineWidth || last-first < lineWidth/3 || bytes.ContainsRune(e.source[first:last], '\n') {
			return true
		}
		if open.IsValid() {
			e.insert(open+1, "\n")
		}
		e.fillLines(items)
		if closing.IsValid() {
			e.insert(closing, ",\n")
		}
		return false
	})
}

// fillLines gives a long item a line to itself, and lets short ones share.
func (e *editor) fillLines(items []ast.Node) {
	used := 0
	for _, item := range items {
		width := len(e.text(item))
		if used > 0 && used+width > lineWidth*3/4 {
			e.insert(item.Pos(), "\n")
			used = 0
		}
		used += width + len(", ")
		e.breakLines(item, true)
	}
}

// listOf returns the parts of n between which a line may be broken, and their brackets.
func (e *editor) listOf(n ast.Node) (items []ast.Node, open, closing token.Pos) {
	switch n := n.(type) {
	case *ast.CallExpr:
		return nodes(n.Args), n.Lparen, n.Rparen
	case *ast.CompositeLit:
		return nodes(n.Elts), n.Lbrace, n.Rbrace
	case *ast.FuncType:
		return nodes(n.Params.List), n.Params.Opening, n.Params.Closing
	case *ast.BinaryExpr:
		if n.Op == token.LOR {
			if items, _, _ = e.listOf(n.X); !isOr(n.X) {
				items = []ast.Node{n.X}
			}
			return append(items, n.Y), token.NoPos, token.NoPos
		}
	}
	return nil, token.NoPos, token.NoPos
}

func isOr(x ast.Expr) bool {
	b, ok := x.(*ast.BinaryExpr)
	return ok && b.Op == token.LOR
}

func nodes[T ast.Node](list []T) (all []ast.Node) {
	for _, n := range list {
		all = append(all, n)
	}
	return all
}

// widthAt returns the length of the line that holds an offset, less its indentation.
func (e *editor) widthAt(offset int) int {
	line, _, _ := bytes.Cut(e.source[bytes.LastIndexByte(e.source[:offset], '\n')+1:], []byte("\n"))
	return len(bytes.TrimLeft(line, "\t"))
}
