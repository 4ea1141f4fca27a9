package cppgen

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// elements spells how many v has, or is "" if that is not known here.
func (s *site) elements(v *contract.Value) string {
	switch length := v.Type.Underlying().Len; {
	case v.Shape == contract.Span:
		return s.product(v.Extent)
	case v.Len != "" && (!v.LengthKnown() || s.at[v.Length] == ""), v.Shape == contract.Inline && length < 0 && v.Len == "":
		return ""
	case v.Len != "" && v.Shape == contract.Inline && length >= 0:
		return call("detail::at_most", s.at[v.Length], strconv.Itoa(length))
	case v.Len != "":
		return call("detail::count", s.at[v.Length])
	case v.Shape == contract.Inline:
		return strconv.Itoa(length)
	}
	return strconv.Itoa(max(v.Count, 1))
}

func (s *site) product(e *contract.Extent) string {
	var factors []string
	for _, f := range e.Factors {
		if s.at[f.Value] == "" {
			return ""
		}
		factors = append(factors, s.at[f.Value])
	}
	if e.Constant != 1 || factors == nil {
		factors = append(factors, strconv.Itoa(e.Constant))
	}
	return call("detail::product", factors...)
}

// stride is "" if v's elements lie side by side.
func (s *site) stride(v *contract.Value) string {
	if v.Step == nil {
		return ""
	}
	return call("detail::count", s.at[v.Step])
}

// elementType is that of an array whose elements stay as they are.
func (s *site) elementType(v *contract.Value) string {
	if v.Meaning == spec.Bytes {
		return "std::byte"
	}
	return s.valueType(v.Elem.Type)
}

// whyNoArray returns "" if v's elements can be told apart.
func (s *site) whyNoArray(v *contract.Value) string {
	switch {
	case s.elements(v) == "" || v.Length != nil && v.Length.Role != contract.Counter:
		return "its length is not known where it is received"
	case v.Stride != "" && (v.Step == nil || v.Step.Role != contract.Counter || !v.Elem.Type.Const || !s.hasMirror(v.Elem.Record)):
		return "its elements are a stride apart"
	case v.Elem.Type.Innermost().InPlace() != nil || v.Elem.Shape == contract.Inline || v.Elem.Shape == contract.Unknown || v.Elem.Type.Underlying().Kind == spec.Void ||
		v.Elem.Record != nil && v.Elem.Record.Unknown:
		return "C++ has no container for its elements"
	}
	return ""
}

func (s *site) arrayForm(v *contract.Value) *form {
	if why := s.whyNoArray(v); why != "" {
		return s.raw(v, why)
	}
	at, n, value := s.at[v], s.elements(v), "VALUE"
	switch {
	case v.Shape == contract.Span:
		value = call("detail::at_least", value, n)
	case v.Length == nil:
		value = call("detail::exactly", value, n)
	}
	pointee := v.Type.Pointee()
	readOnly, elem := pointee.Const || pointee.Underlying().Const, s.elementType(v)
	sequence := func(view, own, viewed, owned string, write func(arena, value string) string) *form {
		return &form{view: "Span<const " + view + ">", own: "std::vector<" + own + ">", viewed: viewed, owned: owned, write: write, sized: true}
	}
	switch r := v.Elem.Record; {
	case v.Elem.Shape == contract.Span:
		return s.buffersForm(v, value)
	case v.Meaning == spec.String && v.Dir == spec.In && v.Length != nil:
		at, to := s.cast(v, "const char *")
		return &form{
			view: "std::string_view", own: "std::string", viewed: call("detail::text", at, n), owned: call("detail::text<std::string>", at, n),
			write: to("ARENA.counted_text(VALUE)"), sized: true,
		}
	case v.Elem.Shape == contract.Text && v.Dir == spec.In:
		at, to := s.cast(v, "const char *const *")
		return sequence("std::string_view", "std::string", call("detail::texts", at, n), call("detail::texts<std::string>", at, n), to(call("ARENA.texts", value)))
	case readOnly && s.hasMirror(r) && !r.Table:
		mirror, stride := s.mirrorOf(r), s.stride(v)
		if s.outer(r) != "" {
			stride = cmp.Or(stride, call("sizeof", s.cName(r.Struct)))
		}
		read := call("detail::read_each", s.link, at, n, stride, s.outer(r))
		return sequence(mirror, mirror, read, read, format(call("ARENA.records<"+s.cName(r.Struct)+">", value, s.outer(r))))
	}
	item, pattern := elem, call("detail::data", value)
	if readOnly {
		item, pattern = constant(elem), call("ARENA.array<"+elem+">", value)
	}
	if v.Meaning == spec.Bytes && pointee.Underlying().Kind != spec.Void {
		pattern = call("detail::pointer<"+s.valueType(v.Type)+">", pattern)
	}
	f := simple("Span<"+item+">", call("detail::span<"+item+">", at, n), format(pattern))
	if f.sized = true; readOnly && v.Shape == contract.Array && v.Elem.Type.Underlying().Scalar != "bool" { // a vector<bool> is no array
		f.own, f.owned = "std::vector<"+elem+">", call("detail::vector<"+elem+">", at, n)
	}
	if v.Elem.IsData() || v.Lends() != 0 {
		f.whyRaw = "the pointers in its elements are not followed"
	}
	return f
}

func constant(typ string) string {
	if strings.HasSuffix(typ, "*") {
		return typ + "const"
	}
	return "const " + typ
}

// buffersForm is for an array of buffers of one length.
func (s *site) buffersForm(v *contract.Value, value string) *form {
	if why := s.whyNoArray(v.Elem); why != "" {
		return s.raw(v, why)
	}
	item, length := s.cType(v.Elem.Type.Pointee()), s.elements(v.Elem)
	read := call("detail::spans<"+item+">", s.at[v], s.elements(v), length)
	_, to := s.cast(v, item+" *const *")
	return &form{
		view: "Span<const Span<" + item + ">>", own: "std::vector<Span<" + item + ">>", viewed: read, owned: read,
		write: to(call("ARENA.spans<"+item+">", value, length)), sized: true,
	}
}

func (s *site) listForm(v *contract.Value) *form {
	switch r := v.Elem.Pointee(); {
	case v.Dir != spec.In:
	case v.Elem.Shape == contract.Text:
		at, to := s.cast(v, "const char *const *")
		n := call("detail::listed", at)
		return &form{
			view: "Span<const std::string_view>", own: "std::vector<std::string>",
			viewed: call("detail::texts", at, n), owned: call("detail::texts<std::string>", at, n), write: to("ARENA.text_list(VALUE)"),
		}
	case v.Elem.IsData() && s.hasMirror(r):
		at, to := s.cast(v, "const "+s.cName(r.Struct)+" *const *")
		f := simple("std::vector<"+s.mirrorOf(r)+">", call("detail::read_list", s.link, at), to("ARENA.record_list<"+s.cName(r.Struct)+">(VALUE)"))
		f.view = "Span<const " + s.mirrorOf(r) + ">"
		return f
	}
	return s.raw(v, "its elements are neither texts nor const records")
}

// inlineForm is for an array in a record.
func (s *site) inlineForm(v *contract.Value) *form {
	at, length, r := s.at[v], v.Type.Underlying().Len, v.Elem.Record
	size, elem := strconv.Itoa(length), s.valueType(v.Elem.Type)
	var f *form
	switch {
	case v.Place == nil || length <= 0 || v.Type.Innermost().InPlace() != nil:
		return s.raw(v, "")
	case v.Meaning == spec.String && elem == "char":
		f = simple("std::string", call("detail::chars", at, size), format(call("detail::fill", at, size, "VALUE")))
	case s.hasMirror(r) && !r.Table && enclosing(r) == nil && s.elements(v) != "":
		f = simple("std::vector<"+s.mirrorOf(r)+">", call("detail::read_each", s.link, at, s.elements(v)), format(call("ARENA.write_each", "VALUE", at, size)))
		f.sized = true
	default:
		array := fmt.Sprintf("<%s, %d>", elem, length)
		f = simple("std::array"+array, call("detail::array"+array, at), format(call("std::memcpy", at, "VALUE.data()", "sizeof "+at)))
	}
	f.inPlace = true
	return f
}

// counter spells the C value of a hidden Length or Step, from the C++ values of its users.
func (s *site) counter(v *contract.Value, users []*contract.Value, value func(*contract.Value) string) string {
	typ := s.valueType(v.Integer().Type)
	var sizes []string
	for _, user := range users {
		if user.Step == v {
			return call("static_cast<"+typ+">", call("sizeof", s.cName(user.Elem.Record.Struct)))
		}
		sizes = append(sizes, value(user)+".size()")
	}
	if len(sizes) > 1 {
		sizes = []string{"{" + strings.Join(sizes, ", ") + "}"}
	}
	return call("detail::length<"+typ+">", sizes...)
}
