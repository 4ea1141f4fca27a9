package cppgen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// firstRoom is how many elements a caller offers, where the spec does not say.
const firstRoom = 256

// caller prints the body of a C++ function that calls the other side.
type caller struct {
	*function
	body  lines
	rooms map[*contract.Value]string // the variable that each output is written to
}

// calling returns the body that makes f through link.
func (f *function) calling(link string) lines {
	f.served = f.locals.Claim("call")
	f.link = f.served + ".link()"
	c := &caller{function: f, rooms: map[*contract.Value]string{}}
	about, thread := c.about(), ""
	if f.Thread != nil && f.Thread.Index > 0 {
		about, thread = cmp.Or(about, "{}"), strconv.Itoa(f.Thread.Index)
	}
	c.body.add("detail::Call " + call(f.served, link, strconv.Quote(f.Name), about, thread) + ";")
	target := "this->function()"
	if f.Kind != contract.Callback {
		target = f.locals.Claim("function")
		c.body.addf("const auto %s = %s;", target, c.lookUp(f.Call))
	}
	c.cross(target, c.arguments())
	c.finish()
	return c.body
}

func (c *caller) lookUp(of *contract.Call) string {
	if of.Table == nil {
		return call(c.served+".present", "entries_."+of.Name)
	}
	return call(c.served+".member", "*this", c.memberPointer(of.Table, of.Name))
}

func isName(v *contract.Value) bool { return v.Shape == contract.Text && v.Null != spec.Nullable }

// about is the text that tells the callbacks of this call from those of another, or "".
func (c *caller) about() string {
	if !c.lends() {
		return ""
	}
	for _, v := range c.with(contract.Input) {
		if isName(v) {
			return c.names[v]
		}
		if r := v.Pointee(); strings.HasSuffix(c.form(v).view, "&") && r != nil {
			if name := lists.Find(r.Members, isName); name != nil && !name.Later {
				_, fields := c.fields(r, "from->").shown(r)
				return c.names[v] + "." + fields[name]
			}
		}
	}
	return ""
}

// lends reports whether an argument, or a record that one reaches, holds a callback.
func (f *function) lends() bool {
	seen := map[*contract.Record]bool{}
	var holds func(v *contract.Value) bool
	holds = func(v *contract.Value) bool {
		if r := v.Reached(); r != nil && !r.Table && !seen[r] {
			seen[r] = true
			return slices.ContainsFunc(r.Flat(), holds)
		}
		return v.Shape == contract.Function && v.Context != nil
	}
	return slices.ContainsFunc(f.with(contract.Input), holds)
}

// checks returns those that a C++ value can fail. A host makes its own, but a plugin may
// make none, and would be blamed for the crash.
func (c *caller) checks() []contract.Check {
	return lists.Filter(c.Checks, func(check contract.Check) bool {
		v := check.Of
		return c.Kind != contract.HostFunction && c.roles[v] == contract.Input && v.Shape != contract.Text &&
			!(check.Rule == contract.NotNull && v.Shape == contract.Pointer && strings.HasSuffix(c.form(v).view, "&")) &&
			!(check.Rule == contract.LengthInRange && c.form(v).sized)
	})
}

// arguments returns those of the C call. It makes variables of those that are needed twice.
func (c *caller) arguments() (args []string) {
	checks := c.checks()
	own := func(v *contract.Value) string { return c.names[v] }
	local := func(v *contract.Value) string { c.at[v] = c.locals.Claim("c_" + c.names[v]); return c.at[v] }
	pass := func(v *contract.Value, code string) {
		if c.at[v] = code; code != c.names[v] && len(checks) > 0 {
			c.body.addf("const auto %s = %s;", local(v), code)
		}
	}
	for _, v := range c.with(contract.Counter) {
		if c.roles[v.Users[0]] == contract.Input {
			pass(v, c.counter(v, v.Users, own))
		}
	}
	for _, v := range c.Args {
		switch c.roles[v] {
		case contract.Input:
			if f := c.form(v); v.Shape != contract.Function || !f.sized {
				pass(v, f.write(c.lasting(c.served, v), c.names[v]))
			}
		case contract.Context:
			c.body.add(c.lend(c.served, v, own, local))
		case contract.OwnContext:
			c.at[v] = "this->target().context"
		case contract.Self:
			c.at[v] = "self_"
		case contract.This:
			c.at[v] = c.this(c.Call)
		case contract.Output, contract.Filled, contract.Handshake:
			c.room(v)
		}
	}
	var broken []string
	for _, check := range checks {
		broken = append(broken, c.broken(check))
	}
	for _, v := range c.Indexes {
		if count := v.Below; count != nil && count.Holder == c.Table && !count.Later {
			broken = append(broken, call("detail::count", c.at[v])+" >= "+call("detail::count", "table_->"+count.Name))
		}
	}
	if bad := either(broken...); bad != "" {
		c.body.add(call(c.served+".reject_argument", bad) + ";")
	}
	for _, v := range c.Args {
		args = append(args, c.at[v])
	}
	if c.Signature.Variadic {
		args = append(args, "rest_...")
	}
	return args
}

// this spells the This of a function that is reached as c's own is.
func (c *caller) this(of *contract.Call) string {
	pointer := "detail::pointer<" + c.valueType(of.This.Type) + ">"
	switch {
	case of.ThisFrom == contract.FromTable && of.This.Type.Pointee().Const:
		return "table_"
	case of.ThisFrom == contract.FromTable:
		return call(pointer, "table_")
	case of.ThisFrom == contract.FromField:
		return "table_->" + of.Table.ThisField.Name
	case of.ThisFrom == contract.FromLookup:
		return call(pointer, "object_")
	case c.heldObject() != nil:
		return c.names[c.This] + ".get()"
	}
	return c.names[c.This]
}

// room declares where the other side writes an output.
func (c *caller) room(v *contract.Value) {
	name := c.locals.Claim("c_" + c.names[v])
	c.rooms[v] = name
	data := func(of string) string {
		if v.Meaning == spec.Bytes && v.Type.Pointee().Underlying().Kind != spec.Void {
			return call("detail::pointer<"+c.valueType(v.Type)+">", of+".data()")
		}
		return of + ".data()"
	}
	switch c.roles[v] {
	case contract.Output:
		c.at[v], c.at[v.Elem] = "&"+name, name
		declared := variable{c.valueType(v.Elem.Type), name}.String()
		if v.Dir == spec.InOut {
			c.body.addf("%s = %s;", declared, c.form(v.Elem).write(c.served, c.names[v]))
			break
		}
		c.body.add(declared + "{};")
		if r := v.Pointee(); r != nil && r.SizeField != nil {
			c.body.addf("%s.%s = sizeof %[1]s;", name, r.SizeField.Name)
		}
	case contract.Filled:
		c.body.addf("detail::Room<%s> %s(%d, %s);", c.elementType(v), name, cmp.Or(v.Count, firstRoom), cmp.Or(most(v.Limit), "INT64_MAX"))
		c.at[v], c.at[v.Length] = data(name), call("static_cast<"+c.valueType(v.Length.Type)+">", name+".size()")
	case contract.Handshake:
		c.body.addf("auto %s = detail::length<%s>(%s.room().size());", name, c.valueType(v.Length.Elem.Type), c.names[v])
		c.at[v], c.at[v.Length] = data(c.names[v]+".room()"), "&"+name
	}
}

// cross makes the C call, and again while a buffer is too small.
func (c *caller) cross(target string, args []string) {
	made, result := call(target, args...), c.at[c.Result]
	if c.Kind == contract.Callback && c.Result == nil {
		c.body.when(c.served+" && "+target, made+";")
		return
	} else if c.Kind == contract.Callback {
		made = fmt.Sprintf("%s && %s ? %s : Thunk::refused", c.served, target, made)
	}
	switch {
	case c.Result == nil:
		c.body.add(made + ";")
	case c.ending == contract.WithLength:
		terminator := ""
		if c.folded.Meaning == spec.String {
			terminator = "1"
		}
		grown := call(c.rooms[c.folded]+".grow", call("detail::count", result), terminator)
		c.body.add(variable{c.cResult(), result}.String() + ";")
		c.body.add(braces("do", lines{result + " = " + made + ";"}, "} while ("+both(c.found(), grown)+");")...)
	default:
		c.body.addf("const auto %s = %s;", result, made)
	}
}

// found is the condition that a call WithLength gave one, or "" if it always does.
func (c *caller) found() string {
	switch info, _ := spec.LinuxAMD64.Number(c.Result.Type); {
	case !c.MayLack:
		return ""
	case info.Signed && c.Refused.Int < 0:
		return c.at[c.Result] + " >= 0"
	}
	return c.at[c.Result] + " != " + c.fixedAnswer(c.Refused)
}

// finish settles the callbacks, and hands back the outputs and the result.
func (c *caller) finish() {
	result := c.at[c.Result]
	succeeded := c.succeeded(result)
	switch {
	case !c.lends():
	case c.ending == contract.WithHandle:
		c.body.add(call(c.served+".settle", quote(c.Result.Type.Decl.Info().Name), result) + ";")
	default:
		c.body.add(call(c.served+".settle", cmp.Or(succeeded, "true")) + ";")
	}
	var onSuccess lines
	for _, v := range c.Args {
		switch role := c.roles[v]; {
		case v == c.folded:
		case v.Releases && v.Shape == contract.Function && c.form(v).view == "Subscription":
			onSuccess.add(call(c.served+".release", c.names[v]) + ";")
		case v.Releases && v.Shape == contract.Number && v.Type.Decl != nil:
			onSuccess.add(call(c.served+".release", quote(v.Type.Decl.Info().Name), c.names[v]) + ";")
		case role == contract.Handshake:
			pick(v.Kept, &onSuccess, &c.body).addf("%s.need(detail::count(%s));", c.names[v], c.rooms[v])
		case role == contract.Filled && !v.Zeroed:
			c.body.addf("%s = %s;", c.names[v], c.content(v))
		case role == contract.Filled, role == contract.Output:
			onSuccess.addf("%s = %s;", c.names[v], c.content(v))
		}
	}
	c.body.when(succeeded, onSuccess...)
	switch v := c.folded; {
	case c.subscription() != nil:
		c.body.add("return " + call("detail::subscription", c.at[c.subscription()]) + ";")
	case v != nil && c.ending == contract.WithOutcome:
		code := result
		if c.Result.Type.Enum() == nil {
			code = call("static_cast<"+c.cName(c.Result.Enum)+">", result)
		}
		if c.roles[v] == contract.Output {
			c.body.add(returning(code, negation(succeeded))...)
		}
		c.body.addf("return {%s, %s};", code, c.content(v))
	case v != nil:
		if c.ending == contract.WithLength {
			succeeded = c.found()
		}
		if succeeded != "" {
			c.body.add(returning("std::nullopt", negation(succeeded))...)
		}
		c.body.add("return " + c.content(v) + ";")
	case c.ending == contract.WithOK:
		c.body.add("return " + succeeded + ";")
	case c.Result != nil:
		var broken []string
		for _, check := range c.Result.Checks {
			if c.Result.Shape != contract.Text { // a NULL text reads as empty
				broken = append(broken, c.broken(check))
			}
		}
		if bad := either(broken...); bad != "" {
			c.body.add(call(c.served+".reject_result", bad) + ";")
		}
		c.body.add("return " + c.received(c.Result) + ";")
	}
	c.returnAtOnce()
}

// returnAtOnce spares the result its variable, if the next statement only returns it.
func (c *caller) returnAtOnce() {
	if c.Result == nil {
		return
	}
	n, result := len(c.body), c.at[c.Result]
	made, isLast := strings.CutPrefix(c.body[n-2], "const auto "+result+" = ")
	rest, returns := strings.CutPrefix(c.body[n-1], "return "+result)
	if isLast && returns && (rest == ";" || rest == " != 0;" && c.Kind != contract.Callback) {
		c.body = append(c.body[:n-2], "return "+strings.TrimSuffix(made, ";")+rest)
	}
}

// negation is for a comparison, or several with || between them.
func negation(condition string) string {
	if !strings.Contains(condition, " ") {
		return "!" + condition
	}
	return strings.NewReplacer(" != ", " == ", " == ", " != ", " >= ", " < ", " || ", " && ").Replace(condition)
}

// content is what the other side wrote to an output.
func (c *caller) content(v *contract.Value) string {
	switch room := c.rooms[v]; {
	case c.roles[v] == contract.Output:
		return c.received(v.Elem)
	case v.Meaning == spec.String:
		return room + ".text()"
	default:
		return room + ".first(detail::count(" + c.at[c.Result] + "))"
	}
}

// received makes a C++ value of one that is handed back, and sees to its end.
func (c *caller) received(v *contract.Value) string {
	value, at := c.form(v).owned, c.at[v]
	switch {
	case v == c.Makes && c.owns(v.Object):
		return c.owned(v.Object, value, at)
	case !v.Owned() || !c.frees(v):
		return value
	}
	free := call("std::free", call("detail::pointer<void *>", at))
	if v.Free != nil {
		var args []string
		for _, arg := range v.Free.Args {
			switch arg.Role {
			case contract.This:
				args = append(args, c.this(v.Free))
			case contract.Self:
				args = append(args, "self_")
			default:
				args = append(args, call("detail::pointer<"+c.valueType(arg.Type)+">", at))
			}
		}
		free = call(c.lookUp(v.Free), args...)
	}
	return fmt.Sprintf("detail::then(%s, [&] { if (%s) %s; })", value, at, free)
}

// owned wraps a new object, with the arguments that its buffers' lengths will need.
func (c *caller) owned(o *contract.Object, value, at string) string {
	destroy := fmt.Sprintf("[*this](auto object) { %s(object); }", c.methods[o.Destroy])
	switch {
	case o.Table != nil:
		destroy = fmt.Sprintf("[](const %s &object) { object.%s(); }", c.ref(o.Table.Info(), "Client"), c.methods[o.Destroy])
	case c.Table == nil:
		destroy = fmt.Sprintf("[this](%s) { %s(object); }", variable{c.valueType(o.Type), "object"}, c.methods[o.Destroy])
	default:
		destroy = strings.Replace(destroy, "auto object", variable{c.valueType(o.Type), "object"}.String(), 1)
	}
	if c.locals["object"] {
		destroy = strings.ReplaceAll(destroy, "object", c.locals.Claim("object"))
	}
	var remembered []string
	for _, v := range o.Remembered {
		remembered = append(remembered, call("detail::count", c.at[v]))
	}
	return call(c.resultOf(c.Makes), c.link, value, at+" != nullptr", destroy, "{"+strings.Join(remembered, ", ")+"}")
}
