package rustgen

import (
	"fmt"
	"slices"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// server prints a shim: the C function through which the other side calls the plugin's code.
type server struct {
	*generator
	*function
	thread string // what the tables that it receives are bound to
	held   bool   // it receives something for the life of the object that it makes

	// Whoever prints the shim sets these: what finds the plugin's code, that code, and its first arguments.
	prologue code
	target   string
	leading  []string
	settle   func(call string) string // wraps the call
}

func (g *generator) server(c *contract.Call) *server {
	return &server{generator: g, function: &function{Call: c, served: true}, thread: threadType(c.Thread)}
}

// lifetime returns for how long the plugin may use an argument that is not a copy.
func (s *server) lifetime(p *param) string {
	switch {
	case p.Lasts == spec.ForObject && s.Makes != nil && s.held:
		return "'o"
	case s.outlastsPlugin(p) && (p.kind == table || p.mode == callback):
		return "'static"
	}
	return "'_"
}

// outlastsPlugin reports whether nothing but this plugin's unload ends an argument. An API with
// no entry points is a service, whose caller is another plugin that may unload first.
func (s *server) outlastsPlugin(p *param) bool {
	isService := s.api.Entry == nil && len(s.api.Exports) == 0
	return !p.Releasable && (p.Lasts == spec.ForProcess || p.Lasts == spec.ForPlugin && !isService)
}

// reader says whether an argument may be borrowed. It may not if C could pass the same memory as
// a buffer that the plugin writes in place, or if the plugin keeps it for longer than a field lasts.
func (s *server) reader(p *param) string {
	inPlace := slices.ContainsFunc(s.params, func(other *param) bool { return other.writes })
	if inPlace || s.lifetime(p) == "'o" && p.Lends()&^(1<<spec.LifetimeUnstated) != 0 {
		return "rt::CHECKED"
	}
	return "rt::LENT"
}

// signature returns the parameters of the plugin's code.
func (s *server) signature() (names, types []string) {
	for _, p := range s.params {
		typ := ""
		switch lifetime := s.lifetime(p); {
		case p.mode == update:
			typ = "&mut " + p.owned()
		case p.mode == scratch, p.mode == reply:
			typ = p.bufferType()
		case p.mode == callback, p.mode == input && (lifetime == "'o" || p.kind == table):
			typ = s.bound(p, lifetime)
		case p.mode == input:
			typ = p.borrowed(lifetime, (*form).held)
		default:
			continue
		}
		names, types = append(names, p.name), append(types, typ)
	}
	return names, types
}

// bound returns the type of a variable. A table in it is bound to the call's thread.
func (s *server) bound(p *param, lifetime string) string {
	switch {
	case p.kind == table:
		return p.orNone(s.tableType(p.Pointee(), lifetime, s.thread))
	case p.mode == callback:
		return p.orNone(p.form.name + threaded(lifetime, s.thread))
	}
	return p.local(lifetime)
}

// returnsPointers reports whether the plugin's code can make up a pointer that the caller follows.
func (s *server) returnsPointers() bool {
	return s.result != nil && s.result.holdsPointers || slices.ContainsFunc(s.params, func(p *param) bool {
		return p.holdsPointers && (p.mode == output || p.mode == update || p.mode == answer)
	})
}

// shim returns the C function. generic is its type parameter, with any bound.
func (s *server) shim(name, generic string, bounds []string, body code) code {
	var params []string
	ending := s.ending()
	subject := quote(s.Subject)
	var hoisted code
	if !fits(step, "rt::serve(", subject, ", ", ending, ", |_call| {", step, step) { // rustfmt wants some room to spare
		hoisted = code{"let name_of_call = " + subject + ";", "let ending = " + ending + ";"}
		subject, ending = "name_of_call", "ending"
	}
	body = append(hoisted, block(fmt.Sprintf("rt::serve(%s, %s, |%s|", subject, ending, used("call", body)), body).closedBy(")")...)
	for i, p := range s.params {
		params = append(params, used(p.name, body)+": "+s.rawParamType(s.Args[i].Type, "raw::"))
	}
	return block(`unsafe extern "C" fn `+name+generics(generic)+call("", params...)+s.rawResult(s.Signature, "raw::")+where(bounds), body)
}

// ending says how the result is made, and what a refusal returns.
func (s *server) ending() string {
	a := s.Refused
	value := fmt.Sprint(a.Int)
	switch s.function.ending {
	case contract.WithOK:
		return call("rt::Done", value)
	case contract.WithStatus:
		return call("rt::Status", value)
	case contract.WithOutcome:
		if a.Name != nil {
			return call("rt::Outcome", s.enumerator(s.Result.Enum, a.Name))
		}
		return call("rt::Outcome", call(s.ref(s.Result.Enum, ""), value))
	}
	switch {
	case a.Kind == contract.Nothing:
		value = "()"
	case a.Kind == contract.Argument && s.NeverNullText():
		value = call("rt::or_empty", s.params[a.Arg.Index].name)
	case a.Kind == contract.Argument:
		value = s.params[a.Arg.Index].name
	case a.Kind == contract.EmptyText:
		value = "rt::or_empty(rt::null())"
	case s.Result.Shape == contract.Function:
		value = "None"
	case a.Int == 0:
		value = "rt::zeroed()"
	case isFloat(s.Result.Type):
		value += ".0"
	default:
		value = call("rt::cast", value+"_i64")
	}
	return call("rt::Value", value)
}

func isFloat(t *spec.Type) bool {
	info, _ := spec.LinuxAMD64.Number(t)
	return info.Float
}

// body makes the checks, calls the plugin's code and writes what that gives.
func (s *server) body() code {
	var receive, always, onSuccess code
	args, at := slices.Clone(s.leading), s.place()
	for i, p := range s.params {
		v := s.Args[i]
		if v.Has(contract.NotNull) && v.Shape != contract.Function && (p.mode != input || p.kind == asIs) {
			receive.add("rt::not_null(%s)?;", p.name)
		}
		if v.Has(contract.RoomForRecord) && p.mode == output {
			receive.add("rt::check_room(%s)?;", p.name)
		}
		switch local := "value_of_" + p.name; p.mode {
		case input:
			if p.kind != asIs {
				receive.add("let %s: %s = %s;", p.name, s.bound(p, "'_"), s.decode(p.form, s.reader(p), p.name, at, false))
			}
			if s.lifetime(p) == "'o" {
				args = append(args, p.name)
			} else {
				args = append(args, p.lend(p.name))
			}
		case callback:
			receive, args = append(receive, s.receiveFunction(p)...), append(args, p.name)
		case update:
			receive.add("let mut %s = rt::get_pointee_or_default(%s)?;", local, p.name)
			if p.noDefault {
				receive[len(receive)-1] = fmt.Sprintf("let mut %s = rt::get_pointee(rt::COPIED, %s)?;", local, p.name)
			}
			args = append(args, "&mut "+local)
			onSuccess.add("rt::answer(%s, %s, &%s)?;", keeper(p.Lasts), p.name, local)
		case scratch:
			receive.add("let mut %s = rt::Draft::new(%s, %s)?;", p.name, p.name+bytesIf(p.kind == bytes), at.count(v))
			args = append(args, "&mut "+p.name+".items")
			onSuccess.add("%s.write_back();", p.name)
		case answer, reply:
			receive.add("let %s = %s?;", p.name, s.room(p))
			if p.mode == reply {
				receive.add("let mut %s = String::new();", local)
				args = append(args, "&mut "+local)
				fill := fmt.Sprintf("%s.fill_text(call, &%s)?;", p.name, local)
				if p.Zeroed {
					onSuccess = append(onSuccess, fill)
				} else {
					always = append(always, fill)
				}
			}
		}
	}
	invocation := call(s.target, args...)
	if s.settle != nil {
		invocation = s.settle(invocation)
	}
	return slices.Concat(s.prologue, s.clear(), receive, s.conclude(invocation, always, onSuccess))
}

func (s *server) clear() (c code) {
	for _, v := range s.Cleared {
		first := s.params[v.Index].name + bytesIf(v.Meaning == spec.Bytes)
		switch {
		case v.Pointee() != nil && v.Pointee().SizeField != nil: // the caller's may be shorter
			c.add("rt::store(%s, rt::blank());", first)
		case v.Shape == contract.Pointer:
			c.add("rt::clear(%s, 1);", first)
		case v.Role == contract.Handshake:
			c.add("rt::clear(%s, rt::capacity(%s));", first, s.params[v.Length.Index].name)
		case v.Length == nil || v.Length.Shape == contract.Number:
			c.add("rt::clear(%s, %s);", first, s.place().count(v))
		}
	}
	return c
}

func bytesIf(untyped bool) string {
	if untyped {
		return ".cast::<u8>()"
	}
	return ""
}

func (s *server) room(p *param) string {
	first := p.name + bytesIf(p.kind == bytes)
	switch {
	case p.Length == nil:
		return call("rt::Room::new", first, fmt.Sprint(p.Count))
	case p.Role == contract.Handshake:
		return call("rt::Room::handshake", first, s.params[p.Length.Index].name)
	}
	return call("rt::Room::new", first, s.params[p.Length.Index].name)
}

func (s *server) conclude(invocation string, always, onSuccess code) (c code) {
	count, unwrap := len(s.valueTypes()), ""
	switch {
	case s.fallible() || s.settle != nil:
		unwrap = "?"
	case s.mayLack():
		unwrap = ".ok_or(rt::Stop::Failed)?"
	}
	bind := "let result = "
	if count == 0 {
		bind = ""
	}
	if unwrap != "" && (always != nil || s.mayLack()) {
		c = slices.Concat(line("let result = %s;", invocation), always, line("%sresult%s;", bind, unwrap))
	} else {
		c = append(line("%s%s%s;", bind, invocation, unwrap), always...)
	}
	part := func(i int) string {
		if count == 1 {
			return "result"
		}
		return fmt.Sprint("result.", i)
	}
	first := count - len(s.answers())
	for i, p := range s.answers() {
		onSuccess = append(onSuccess, s.writeAnswer(p, part(first+i))...)
	}
	c = append(c, onSuccess...)
	switch {
	case s.function.ending == contract.WithLength:
		return append(c, "let length = rt::narrow(length)?;", "Ok(length)")
	case s.result == nil:
		return append(c, "Ok(())")
	case s.result.kind == asIs:
		return append(c, call("Ok", part(0)))
	}
	return append(c, "let result = "+s.handBack(s.result, part(0))+";", "Ok(result)")
}

// handBack returns the C value of a result or an output.
func (s *server) handBack(f *form, value string) string {
	if f.encoder != nil {
		return f.encoder(value)
	}
	pointer := "&" + value
	if f.optional {
		pointer = value + ".as_ref()"
	}
	return s.encode(f, value, f.Lasts, s.place(), pointer)
}

func (s *server) writeAnswer(p *param, value string) code {
	switch {
	case p.mode == output && p.Type.Pointee() != nil:
		return block("if !"+p.name+".is_null()", line("rt::store(%s, %s);", p.name, s.handBack(p.form, value)))
	case p.mode == output:
		return line("rt::answer(%s, %s, &%s)?;", keeper(p.Lasts), p.name, value)
	}
	bind := ""
	if s.function.ending == contract.WithLength && p.Role == contract.Filled {
		bind = "let length = "
	}
	method, carrier := map[kind]string{chars: "fill_text", bytes: "fill_bytes", array: "fill"}[p.kind], "call"
	if p.kind == array {
		carrier = keeper(max(p.Lifetime, spec.UntilNextCall))
	}
	return line("%s%s.%s(%s, &%s)?;", bind, p.name, method, carrier, value)
}
