package scaffold

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen"
	"abikit/internal/lazy"
	"abikit/internal/lists"
	"abikit/internal/owned"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// goStarter makes a module with bindings of its own. It reads those as their user would,
// so it knows nothing of how a contract becomes Go.
func goStarter(p *plan) (owned.Files, error) {
	s := *p.Set.Spec
	s.Output = spec.Output{Languages: spec.Only(spec.Go), Module: cmp.Or(s.Output.Module, p.Stem+"-plugin")}
	generated, err := gen.Files(&s)
	if err != nil {
		return nil, err
	}
	files, folder := owned.Files(generated.Files), p.API.Go.Plugin
	w := &goWriter{plan: p, types: map[string]*ast.GenDecl{}, implementations: map[string]string{}}
	exportable := false
	for _, name := range slices.Sorted(maps.Keys(files)) {
		exportable = exportable || path.Dir(name) == path.Join(folder, "export")
		if path.Dir(name) == folder {
			if err := w.read(name, files[name]); err != nil {
				return nil, err
			}
		}
	}
	lifecycle := w.typeThat(" is a plugin written in Go")
	if !exportable || lifecycle == "" {
		return nil, fmt.Errorf("a plugin of %s cannot be written in Go: its spec turns Go off, or abigen lists an entry point that Go cannot export", p.API.Name)
	}
	w.names = cname.NewScope(w.pkg, "cabi", "export", "main", "init")
	main := w.implement(lifecycle, "plugin")
	body := strings.Join(w.decls, "\n\n") + fmt.Sprintf("\n\nfunc init() { export.Register(func() %s.%s { return &%s{} }) }\n\nfunc main() {}\n", w.pkg, lifecycle, main)
	imports := fmt.Sprintf("%q\n%q\n", path.Join(s.Output.Module, folder), path.Join(s.Output.Module, folder, "export"))
	if strings.Contains(body, "cabi.") {
		imports = "\"abikit/sdk/go/cabi\"\n\n" + imports
	}
	files["go.mod"] = []byte("module " + s.Output.Module + "\n")
	files["main.go"], err = format.Source([]byte("// This program is built as a library, whose entry points the export package defines.\n" +
		"package main\n\n//go:generate abigen --lang go --out .\n\nimport (\n" + imports + ")\n\n" + body))
	return files, err
}

// goWriter writes a starter against the package of a plugin's bindings.
type goWriter struct {
	*plan
	pkg     string
	types   map[string]*ast.GenDecl
	funcs   []*ast.FuncDecl
	values  []*ast.ValueSpec
	names   cname.Scope
	decls   []string
	entered []*ast.StructType // whose values are being written

	implementations map[string]string // by the interface's name
}

func (w *goWriter) read(name string, source []byte) error {
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ParseComments)
	if err != nil {
		return err
	}
	w.pkg = file.Name.Name
	for _, d := range file.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			w.funcs = append(w.funcs, d)
		case *ast.GenDecl:
			for _, s := range d.Specs {
				if t, ok := s.(*ast.TypeSpec); ok {
					w.types[t.Name.Name] = d
				} else if v, ok := s.(*ast.ValueSpec); ok {
					w.values = append(w.values, v)
				}
			}
		}
	}
	return nil
}

// says reports whether a comment has some words, however its lines are broken.
func says(doc *ast.CommentGroup, words string) bool {
	return strings.Contains(strings.Join(strings.Fields(doc.Text()), " ")+" ", words)
}

// typeThat returns the name of the type whose comment has the words, or "".
func (w *goWriter) typeThat(words string) string {
	return lists.Find(slices.Sorted(maps.Keys(w.types)), func(name string) bool { return says(w.types[name].Doc, words) })
}

// underlying follows the package's own names for a type.
func (w *goWriter) underlying(t ast.Expr) ast.Expr {
	if name, ok := t.(*ast.Ident); ok && w.types[name.Name] != nil {
		return w.underlying(w.types[name.Name].Specs[0].(*ast.TypeSpec).Type)
	}
	return t
}

var typeName = lazy.Regexp(`[\w.]+`)

// spell writes a type as another package must.
func (w *goWriter) spell(t ast.Expr) string {
	return typeName().ReplaceAllStringFunc(types.ExprString(t), func(name string) string {
		if w.types[name] != nil {
			return w.pkg + "." + name
		}
		return name
	})
}

// variable is one parameter, result or field.
type variable struct {
	name string
	of   ast.Expr
}

func variables(list *ast.FieldList) (all []variable) {
	for _, f := range cmp.Or(list, new(ast.FieldList)).List {
		if f.Names == nil {
			all = append(all, variable{of: f.Type})
		}
		for _, name := range f.Names {
			all = append(all, variable{name.Name, f.Type})
		}
	}
	return all
}

// isNamed reports whether a Go name was made from a C one.
func isNamed(goName string, v *contract.Value) bool {
	return strings.EqualFold(strings.ReplaceAll(goName, "_", ""), strings.ReplaceAll(v.Name, "_", ""))
}

// implement declares a type with the methods of an interface, and returns its name.
func (w *goWriter) implement(iface, name string) string {
	if w.implementations[iface] != "" {
		return w.implementations[iface]
	}
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil || name == "plugin" && len(w.implementations) > 0 {
		name = "my" + cname.Pascal(name, nil)
	}
	name = w.names.Claim(name)
	w.implementations[iface] = name
	at := len(w.decls)
	w.decls = append(w.decls, "")
	methods := w.methods(iface, name)
	w.decls[at] = fmt.Sprintf("// %s is a %s.%s.\ntype %[1]s struct{}\n\n%[4]s", name, w.pkg, iface, strings.Join(methods, "\n\n"))
	return name
}

func (w *goWriter) methods(iface, receiver string) (all []string) {
	for _, m := range w.underlying(ast.NewIdent(iface)).(*ast.InterfaceType).Methods.List {
		if m.Names == nil {
			all = append(all, w.methods(types.ExprString(m.Type), receiver)...)
			continue
		}
		c := lists.Find(w.calls(), func(c *contract.Call) bool { return says(m.Doc, " serves "+c.Subject+". ") })
		all = append(all, fmt.Sprintf("func (*%s) %s%s", receiver, m.Names[0].Name, w.function(m.Type.(*ast.FuncType), c, "")))
	}
	return all
}

// function writes the signature and the body of what serves c. host is the table's variable, in a callback.
func (w *goWriter) function(t *ast.FuncType, c *contract.Call, host string) string {
	var lines, results []string
	params := variables(t.Params)
	switch {
	case c == w.API.Load && w.Register != nil:
		lines = append(lines, w.hostCall(params, w.Register))
	case c == w.API.Load && w.Greet != nil:
		lines = append(lines, w.hostCall(params, w.Greet))
	case host != "" && w.Greet != nil:
		lines = append(lines, host)
	}
	for _, r := range variables(t.Results) {
		results = append(results, w.result(r, c))
	}
	if c.Lists != nil && len(results) == 1 && results[0] != "nil" && c.Result != nil && c.Result.Null == spec.Nullable && c.Result.Shape != contract.Text {
		index := lists.Find(params, func(p variable) bool { return isNamed(p.name, c.Lists) })
		lines = append(lines, "if "+cmp.Or(index.name, params[0].name)+" > 0 {\nreturn nil\n}")
	}
	if results != nil {
		lines = append(lines, "return "+strings.Join(results, ", "))
	}
	body := " {}"
	if len(lines) == 1 && len(lines[0]) < 30 {
		body = " { " + lines[0] + " }"
	} else if lines != nil {
		body = " {\n" + strings.Join(lines, "\n") + "\n}"
	}
	return strings.TrimPrefix(w.spell(t), "func") + body
}

// hostCall calls the method for c on whichever of the load entry point's parameters has one.
func (w *goWriter) hostCall(params []variable, c *contract.Call) string {
	method := lists.Find(w.funcs, func(f *ast.FuncDecl) bool { return f.Recv != nil && says(f.Doc, " calls "+c.Subject+". ") })
	table := lists.Find(params, func(p variable) bool {
		return method != nil && types.ExprString(p.of) == types.ExprString(method.Recv.List[0].Type)
	})
	if table.name == "" {
		return "// " + c.Subject + " has no Go binding."
	}
	text := strconv.Quote(w.Name)
	if c == w.Greet {
		text = strconv.Quote(w.Greeting())
	}
	var args []string
	for _, p := range variables(method.Type.Params) {
		arg := cmp.Or(w.constant(types.ExprString(p.of)), map[string]string{
			"string": text, "cabi.NullString": "cabi.Some(" + text + ")", "bool": "true",
		}[types.ExprString(w.underlying(p.of))], "1")
		if callback, ok := w.underlying(p.of).(*ast.FuncType); ok {
			greet := ""
			if w.Greet != nil {
				greet = w.hostCall(params, w.Greet)
			}
			arg = "func" + w.function(callback, w.Callback().Callback, greet)
		}
		args = append(args, arg)
	}
	return table.name + "." + method.Name.Name + "(" + strings.Join(args, ", ") + ")"
}

// constant returns the package's first constant or variable of a type, or "".
func (w *goWriter) constant(of string) string {
	for _, v := range w.values {
		t := v.Type
		if literal, ok := cmp.Or(append(v.Values, nil)[0], t).(*ast.CompositeLit); ok {
			t = literal.Type
		}
		if t != nil && types.ExprString(t) == of && v.Names[0].IsExported() && (w.types[of] != nil || of == "cabi.Version") {
			return w.pkg + "." + v.Names[0].Name
		}
	}
	return ""
}

func (w *goWriter) result(r variable, c *contract.Call) string {
	given := cmp.Or(c.Makes, c.Result)
	switch spelled := types.ExprString(r.of); {
	case spelled == "cabi.Offer" && given != nil && given.Pointee() != nil:
		return w.offer(given.Pointee())
	case spelled == "[]cabi.Extension":
		var offers []string
		for _, extension := range lists.Filter(c.Result.Extensions, hasExtension) {
			offers = append(offers, w.offer(extension))
		}
		if offers != nil {
			return spelled + "{" + strings.Join(offers, ", ") + "}"
		}
	case spelled == "bool" && c.Ending == contract.WithOK && (r.name == "" || r.name == "ok"):
		return "true"
	case w.counts(c) || c.Ending == contract.WithHandle && spelled != "error":
		return "1"
	case given != nil && (r.name == "" && given.Shape == contract.Number || given.Shape == contract.Variant):
		return w.value(r.of, given)
	}
	return w.value(r.of, nil)
}

// offer hands out a new implementation of a table.
func (w *goWriter) offer(table *contract.Record) string {
	iface := w.typeThat(" implements a " + table.Name + " in Go")
	f := lists.Find(w.funcs, func(f *ast.FuncDecl) bool {
		return strings.HasPrefix(f.Name.Name, "Offer") && f.Recv == nil && f.Type.Params.NumFields() > 0 && types.ExprString(f.Type.Params.List[0].Type) == iface
	})
	if f == nil {
		return "nil"
	}
	var args []string
	for _, p := range variables(f.Type.Params) {
		args = append(args, w.value(p.of, nil))
	}
	return w.pkg + "." + f.Name.Name + "(" + strings.Join(args, ", ") + ")"
}

// value returns one of type t that the spec allows. v is its contract, if that is known.
func (w *goWriter) value(t ast.Expr, v *contract.Value) string {
	spelled := types.ExprString(t)
	switch u := w.underlying(t).(type) {
	case *ast.InterfaceType:
		if says(w.types[spelled].Doc, " implements a ") {
			return "&" + w.implement(spelled, strings.ToLower(spelled[:1])+strings.TrimSuffix(spelled[1:], "Provider")) + "{}"
		}
		if v != nil && v.Shape == contract.Variant && v.Null == spec.NotNull {
			return "&" + w.value(ast.NewIdent(w.typeThat(" is "+v.Elem.Record.Variants[0].Name+". ")), nil)
		}
	case *ast.StructType:
		return w.composite(spelled, u)
	case *ast.StarExpr:
		if inner, ok := w.underlying(u.X).(*ast.StructType); ok && !slices.Contains(w.entered, inner) && w.recordOf(types.ExprString(u.X)) != nil {
			return "&" + w.value(u.X, nil)
		}
	case *ast.ArrayType:
		if u.Len != nil {
			return w.spell(t) + "{}"
		}
	case *ast.Ident, *ast.SelectorExpr:
		switch base := types.ExprString(u); {
		case v != nil && v.Meaning == spec.Major:
			return strconv.Itoa(w.API.Version.Major)
		case v != nil && v.Meaning == spec.Minor:
			return strconv.Itoa(w.API.Version.Minor)
		case base == "cabi.Version":
			return w.constant(base)
		case base == "string":
			return strconv.Quote(w.Name)
		case base == "bool":
			return "false"
		case base == "error" || base == "cabi.Offer":
		case !strings.HasPrefix(base, "cabi.") || slices.Contains([]string{"cabi.Address", "cabi.Func", "cabi.Long", "cabi.ULong"}, base):
			return "0"
		default:
			return w.spell(t) + "{}"
		}
	case *ast.IndexExpr:
		return w.spell(t) + "{}"
	}
	return "nil"
}

// recordOf returns the struct that a Go type stands for, or nil for one such as a table's client.
func (w *goWriter) recordOf(goType string) *contract.Record {
	for _, api := range w.Set.APIs {
		if r := lists.Find(api.Records, func(r *contract.Record) bool { return says(w.types[goType].Doc, goType+" is "+r.Name+". ") }); r != nil {
			return r
		}
	}
	return nil
}

// composite names the fields that are not zero.
func (w *goWriter) composite(goType string, t *ast.StructType) string {
	r := cmp.Or(w.recordOf(goType), new(contract.Record))
	w.entered = append(w.entered, t)
	defer func() { w.entered = w.entered[:len(w.entered)-1] }()
	var fields []string
	for _, f := range variables(t.Fields) {
		v := lists.Find(r.Members, func(v *contract.Value) bool { return isNamed(f.name, v) })
		if v == nil || r.Union {
			continue
		}
		if value := w.value(f.of, v); !slices.Contains([]string{"0", "nil", "false"}, value) && (!strings.HasSuffix(value, "{}") || value[0] == '&') {
			fields = append(fields, f.name+": "+value)
		}
	}
	return w.pkg + "." + goType + "{" + strings.Join(fields, ", ") + "}"
}
