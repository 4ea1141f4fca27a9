package cppgen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// cParams returns the parameters of the C function that serves f, with body.
func (f *function) cParams(body lines) []variable {
	var all []variable
	for _, v := range f.Args {
		all = append(all, variable{f.cType(v.Type), f.names[v]})
	}
	if all = used(body, all...); f.Signature.Variadic {
		all = append(all, variable{"...", ""})
	}
	return all
}

// clearing returns the statements that zero outputs. They come before the checks, and so trust nothing.
func (f *function) clearing(values []*contract.Value) (body lines) {
	for _, v := range values {
		switch r := v.Pointee(); {
		case v.Shape != contract.Pointer && f.elements(v) != "":
			body.add(call("detail::clear", f.at[v], f.elements(v), cmp.Or(most(cmp.Or(v.Limit, v.Count)), "INT64_MAX")) + ";")
		case f.named(r) && r.SizeField != nil && !r.SizeField.Field.Bitfield:
			body.add(call("detail::clear", f.at[v], f.sizeField(r)) + ";")
		case v.Shape == contract.Pointer:
			body.add(call("detail::clear", f.at[v]) + ";")
		default:
			f.gap(v.Pos, f.Subject+"."+v.Name, "is not zeroed", "its length is not known where it is received")
		}
	}
	return body
}

func (g *generator) sizeField(r *contract.Record) string { return g.memberPointer(r, r.SizeField.Name) }

func (g *generator) memberPointer(r *contract.Record, member string) string {
	name := g.cName(r.Struct)
	return "&" + name[strings.LastIndex(name, " ")+1:] + "::" + member
}

// admit returns the contract's checks, in its order. Neighbours with one answer share a test.
// served names the detail::Serving of a table's function, and is "" for a callback.
func (f *function) admit(served string) (body lines) {
	var tests, arguments []string
	answer := f.refusal(served, f.Refused)
	endArguments := func() {
		if bad := either(arguments...); bad != "" && f.Kind == contract.HostFunction {
			tests = append(tests, call(served+".bad_argument", bad))
		} else if bad != "" {
			tests = append(tests, bad)
		}
		arguments = nil
	}
	flush := func(next lines) {
		if endArguments(); !slices.Equal(answer, next) {
			if len(tests) > 0 {
				body.when(either(tests...), answer...)
			}
			tests, answer = nil, next
		}
	}
	if served != "" {
		tests = []string{served + ".closed()"}
		if f.ComputesAnswer() { // which needs the table
			body.add(returning(f.fixedAnswer(f.Refused), tests[0])...)
			tests = nil
		}
	}
	for _, c := range f.Checks {
		refusal, test := f.refusal(served, f.Answer(c.Rule)), ""
		for _, v := range f.Emptied(c.Rule) {
			refusal = append(lines{call("detail::clear", f.at[v.Length]) + ";"}, refusal...)
		}
		switch c.Rule {
		case contract.LiveHandle:
			test = call(served+pick(f.Signature.AfterUnload, ".foreign_handle", ".dead_handle"), f.at[c.Of])
		case contract.LiveObject:
			if test = f.deadObject(served); test == "" {
				continue
			}
		case contract.OnMainThread, contract.OnThread:
			if test = served + ".wrong_thread()"; c.Rule == contract.OnThread {
				test = fmt.Sprintf("%s.unmarked_thread(%d)", served, f.Thread.Index)
			}
		case contract.Available:
			test = "!" + f.implementer(served)
		default:
			if !slices.Equal(answer, refusal) {
				flush(refusal)
			}
			arguments = append(arguments, f.broken(c))
			continue
		}
		flush(refusal)
		tests = append(tests, test)
	}
	flush(nil)
	return body
}

// refusal returns the statement that turns a call down.
func (f *function) refusal(served string, a contract.Answer) lines {
	value := f.fixedAnswer(a)
	switch {
	case a.Kind == contract.Argument && f.NeverNullText():
		value = fmt.Sprintf("%s ? %[1]s : %s", f.at[a.Arg], value)
	case a.Kind == contract.Argument:
		value = f.at[a.Arg]
	case a.Kind == contract.Computed: // the plugin may be gone, and the thread is any
		computed := f.form(f.Result).write("detail::Arena("+served+"->host_)", f.implementer(served)+"->"+f.refusalMethod()+"()")
		if f.Signature.Needs != "" {
			computed = f.implementer(served) + " ? " + computed + " : " + value
		}
		value = call("detail::computed<"+f.cResult()+">", served+"->host_", served+".member()", value, "[&] { return "+computed+"; }")
	}
	return lines{strings.TrimSpace("return "+value) + ";"}
}

func (f *function) refusalMethod() string { return f.methods[f.Call] + "_refusal" }

// serve returns the statements that call target and hand its answers to C.
func (f *function) serve(target string) (body lines) {
	var args []string
	var onSuccess, always lines
	result, arena := cmp.Or(f.at[f.Result], f.locals.Claim("result")), "detail::Arena("+f.link+")"
	length := ""
	for _, v := range f.Args {
		at, role := f.at[v], f.roles[v]
		value := f.foldedValue(result)
		if v != f.folded && slices.Contains(f.with(contract.Output, contract.Filled, contract.Handshake), v) {
			value = f.locals.Claim(at + "_value")
			args = append(args, value)
			body.add(f.outputVariable(v, value)...)
		}
		switch role {
		case contract.Input:
			args = append(args, pick(f.plain, at, f.form(v).viewed))
		case contract.Self:
			args = append(args, f.served+".plugin()")
		case contract.This:
			if p := f.thisParam(); strings.HasSuffix(p.typ, "&") {
				args = append(args, call("detail::behind<"+strings.TrimSuffix(p.typ, " &")+">", at))
			} else if p.typ != "" {
				args = append(args, at)
			}
		case contract.Output:
			onSuccess.when(nullable(v, at), f.store(v, f.lasting(arena, v.Elem), value))
		case contract.Handshake:
			pick(v.Kept, &onSuccess, &always).when(nullable(v.Length, f.at[v.Length]),
				fmt.Sprintf("*%s = detail::length<%s>(%s.needed());", f.at[v.Length], f.valueType(v.Length.Elem.Type), value))
		case contract.Filled:
			switch fill := call("detail::fill", at, f.elements(v), value); {
			case f.ending == contract.WithLength && v == f.folded:
				length = call("detail::length<"+f.cResult()+">", fill)
			case v.Zeroed || v == f.folded && f.ending == contract.WithOK:
				onSuccess.add(fill + ";")
			default: // a reply also explains a failure
				always.add(fill + ";")
			}
		}
	}
	if f.Signature.Variadic {
		rest := f.locals.Claim("rest")
		body.add("detail::VaList "+rest+";", fmt.Sprintf("va_start(%s.list, %s);", rest, f.names[f.Args[len(f.Args)-1]]))
		args = append(args, rest+".list")
	}
	made := call(target, args...)
	var onFailure lines
	if f.ending.IsVerdict() {
		onFailure = f.clearing(f.writtenInPlace())
	}
	registers := f.register(result)
	switch plain := len(onSuccess)+len(always)+len(onFailure)+len(registers) == 0 && f.folded == nil; {
	case f.resultType() == "void":
		return slices.Concat(body, lines{made + ";"}, onSuccess, always, registers)
	case plain && !f.mayLackValue() && !f.Result.IsData(): // an arena is made once the arguments are done with
		return append(body, "return "+f.toC(arena, made)+";")
	}
	body.addf("const auto %s = %s;", result, made)
	verdict := result
	switch {
	case f.mayLackValue():
		body.when("!"+result, f.refusal(f.served, f.Refused)...)
		verdict = "*" + result
	case f.ending == contract.WithLength && f.MayLack:
		body.when("!"+result, f.refusal(f.served, f.Refused)...)
	case f.folded != nil && f.ending == contract.WithOutcome:
		verdict += ".code"
	case f.folded != nil && f.ending == contract.WithOK:
		verdict += ".has_value()"
	}
	body.when(f.succeeded(verdict), append(onSuccess, registers...)...)
	if onFailure != nil {
		body.when(negation(f.succeeded(verdict)), onFailure...)
	}
	body.add(always...)
	if f.Result != nil {
		body.add("return " + cmp.Or(length, f.toC(arena, verdict)) + ";")
	}
	return body
}

// writtenInPlace returns the outputs that are cleared, and that the implementation writes itself.
func (f *function) writtenInPlace() []*contract.Value {
	return slices.DeleteFunc(slices.Clone(f.Cleared), func(v *contract.Value) bool {
		return f.roles[v] == contract.Output || f.roles[v] == contract.Filled
	})
}

// foldedValue is where the folded output is in the C++ result.
func (f *function) foldedValue(result string) string {
	switch {
	case f.ending == contract.WithOutcome:
		return result + ".value"
	case f.ending == contract.WithOK || f.MayLack:
		return "*" + result
	}
	return result
}

// nullable is the test that v is not NULL, or "" if it cannot be.
func nullable(v *contract.Value, at string) string {
	if v.Null == spec.NotNull {
		return ""
	}
	return at
}

// outputVariable declares what the implementation gets for an output.
func (f *function) outputVariable(v *contract.Value, name string) (body lines) {
	if f.roles[v] == contract.Handshake {
		elem := f.elementType(v)
		return lines{fmt.Sprintf("Buffer<%s> %s(detail::span<%[1]s>(%[3]s, %s));", elem, name, f.at[v], f.elements(v))}
	}
	body.add(variable{f.contentType(v), name}.String() + "{};")
	if f.roles[v] == contract.Output && v.Dir == spec.InOut {
		body.when(nullable(v, f.at[v]), name+" = "+f.form(v.Elem).owned+";")
	}
	return body
}

// store writes an Output, of which a record's size field says how much there is.
func (f *function) store(v *contract.Value, arena, value string) string {
	if r := v.Pointee(); r != nil && r.SizeField != nil {
		return call(arena+".overwrite", f.at[v], value, f.sizeField(r)) + ";"
	}
	return "*" + f.at[v] + " = " + f.form(v.Elem).write(arena, value) + ";"
}

// toC makes the C result of the C++ one.
func (f *function) toC(arena, value string) string {
	if f.ending == contract.WithOK {
		return value
	}
	return f.form(f.Result).write(f.lasting(arena, f.Result), value)
}

// reply is the buffer in which a failure is explained, or nil.
func (f *function) reply() *contract.Value {
	for _, v := range f.with(contract.Filled) {
		if v.Meaning == spec.String && !v.Zeroed && f.ending.IsVerdict() {
			return v
		}
	}
	return nil
}

// explaining puts what body throws in the reply, and lets it go on.
func (f *function) explaining(body lines) lines {
	v := f.reply()
	if v == nil {
		return body
	}
	e := f.locals.Claim("e")
	return tryCatch(body, "const std::exception &"+e, lines{call("detail::fill", f.at[v], f.elements(v), e+".what()") + ";", "throw;"})
}

func tryCatch(body lines, what string, handler lines) lines {
	try := block("try", body)
	return append(try[:len(try)-1], block("} catch ("+what+")", handler)...)
}

// thunk returns the C function for a slot of the table that class serves.
func (f *function) thunk(class string) lines {
	f.served, f.link = f.locals.Claim("call"), f.locals.Claim("link")
	serving, link, self := "detail::Serving", f.served+"->link_", ""
	if f.Kind == contract.HostFunction {
		serving, link = "detail::Hosting", f.served+".link()"
	}
	if anchored(f.Call) {
		self = f.at[f.This]
	}
	body := append(f.clearing(f.Cleared), fmt.Sprintf("%s<%s> %s;", serving, class, call(f.served, strconv.Quote(f.Subject), self)))
	body.add(f.admit(f.served)...)
	handler := f.clearing(f.writtenInPlace())
	if f.Result == nil {
		handler.addf("detail::report(%s, %s.member());", f.link, f.served)
	} else {
		handler.addf("return detail::answer<%s>(%s, %s.member(), %s);", f.cResult(), f.link, f.served, f.failure())
	}
	body.addf("detail::Link &%s = %s;", f.link, link)
	body.add(tryCatch(f.explaining(f.serve(f.implementer(f.served)+"->"+f.methods[f.Call])), "...", handler)...)
	lead := "static "
	if f.Signature.Convention != "" {
		lead += "__attribute__((" + f.Signature.Convention + ")) "
	}
	return block(lead+head(f.cResult(), f.methods[f.Call], f.cParams(body)...)+" noexcept", body)
}

// implementer points to the object that has f's method.
func (f *function) implementer(served string) string {
	if f.Has(contract.Available) {
		return served + "->" + partName(f.Signature.Needs) + "_"
	}
	return served + "->impl_"
}

// anchored reports whether c's This leads to its table, so that a class can serve many at once.
func anchored(c *contract.Call) bool {
	return c.ThisFrom == contract.FromTable || c.ThisFrom == contract.FromField
}

// deadObject tests f's This, unless finding the table has, or the host cannot know its objects.
func (f *function) deadObject(served string) string {
	switch o := f.This.Object; {
	case anchored(f.Call):
		return ""
	case o.Table == nil && o.Create == nil:
		f.gap(f.This.Pos, f.Subject+"."+f.This.Name, "is not checked", "no function of the host creates it")
		return ""
	}
	return call(served+".dead_object", f.at[f.This], f.objectKind(f.This.Object))
}

// objectKind is the C type under which the host lists its live objects of a kind.
func (g *generator) objectKind(o *contract.Object) string {
	if o.Table != nil {
		return quote(o.Table.Name)
	}
	return quote(o.Name)
}

// register returns the statements that list a handle which a host has made, or strike one that it has destroyed.
func (f *function) register(result string) lines {
	switch o := f.Owner(); {
	case f.Kind != contract.HostFunction || o == nil || o.Table != nil:
	case f.Makes != nil && f.Makes == f.Result:
		return lines{call(f.served+".created", result, f.objectKind(o)) + ";"}
	case f.Makes != nil && f.roles[f.holderOf(f.Makes)] == contract.Output:
		v := f.holderOf(f.Makes)
		var l lines
		l.when(nullable(v, f.at[v]), call(f.served+".created", "*"+f.at[v], f.objectKind(o))+";")
		return l
	case f.Entry == spec.DestroyEntry:
		return lines{call("detail::objects.remove", f.at[f.This], f.objectKind(o)) + ";"}
	}
	return nil
}

func (f *function) holderOf(elem *contract.Value) *contract.Value {
	return f.Args[slices.IndexFunc(f.Args, func(v *contract.Value) bool { return v.Elem == elem })]
}
