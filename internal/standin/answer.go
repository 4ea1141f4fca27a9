package standin

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"abikit/core/native"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// answer is what a script has set a function to give. The zero value is success.
type answer struct{ values given }

// Answer carries out /answer: line is a member's name and its values.
func (h *Host) Answer(line string) error {
	name, literals, err := cutName(line)
	if err != nil {
		return err
	}
	if r := lists.Find(h.services, func(r *contract.Record) bool { return r.Name == name || slices.Contains(h.ids(r), name) }); r != nil {
		if literals != nil {
			return fmt.Errorf("%s is a whole table: give values to one of its members", name)
		}
		h.set(func() { h.offered[r] = true })
		return nil
	}
	const otherwise = "no member of a host's table"
	m, err := pick(name, h.membersOf(h.config.Specs[0].APIs), otherwise) // the user's own come first
	if err != nil {
		m, err = pick(name, h.membersOf(nil), otherwise)
	}
	if err != nil {
		return err
	}
	if err := h.setAnswer(m, literals); err != nil {
		return fmt.Errorf("%s: %w", m.name, err)
	}
	return nil
}

// membersOf lists what /answer can name in some APIs or, given nil, in all.
func (h *Host) membersOf(apis []*spec.API) (all []member) {
	for _, r := range h.answerable {
		if apis != nil && !slices.Contains(apis, h.homes[r.Struct].API) {
			continue
		}
		for _, v := range lists.Filter(r.Members, func(v *contract.Value) bool { return !isPlumbing(v) }) {
			m := member{name: r.Name + "." + v.Name, value: v}
			if v.Field.Func() != nil {
				m.call = v.Callback
			}
			all = append(all, m)
		}
	}
	for _, c := range h.callbackTypes {
		all = append(all, member{name: c.Subject, call: c})
	}
	return all
}

func (h *Host) setAnswer(m member, literals []literal) error {
	dry := &encoder{load: (&side{Host: h, api: h.apis[0]}).newLoad(nil)}
	if m.value != nil {
		dry.api = h.homes[m.value.Holder.Struct]
	}
	defer dry.withdraw()
	if m.call == nil {
		if len(literals) != 1 {
			return errors.New("a field takes one value")
		}
		r := m.value.Holder
		h.set(func() { h.offered[r] = true })
		err := dry.put((&group{base: native.Alloc(layoutOf(r).Size), record: r}).cell(m.value), literals[0])
		if err == nil {
			h.set(func() { h.fields[m.value] = literals[0] })
		}
		return err
	}
	c := m.call
	all := lists.Filter(c.Args, isWritten)
	inOrder := all
	if c.Result != nil {
		all = append([]*contract.Value{c.Result}, all...)
		if c.Ending != contract.WithLength {
			inOrder = all
		}
	}
	values, err := match(literals, inOrder, all)
	if err != nil {
		return err
	}
	for _, v := range all {
		if l, stated := values[v]; stated && v.Shape != contract.Extension {
			if _, err := dry.image(v, l); err != nil {
				return err
			}
		} else if stated && !l.isNull() && l.kind != blank {
			return errors.New("a lookup answers NULL, or _ for the table that it is asked for")
		}
	}
	h.set(func() { h.answers[c], h.offered[c.Table] = &answer{values}, true })
	return nil
}

func (h *Host) set(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
}

// answerTo returns nil unless a script has named c.
func (h *Host) answerTo(c *contract.Call) *answer {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.answers[c]
}

func (h *Host) fieldAnswers() given {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.fields)
}

// image returns the bytes of a result, or those that go behind an output's pointer.
func (e *encoder) image(v *contract.Value, l literal) ([]byte, error) {
	alone := *v // with no sibling to give it a length, that is the literal's
	alone.Length, alone.Step, alone.Extent = nil, nil, &contract.Extent{}
	c := cell{Value: &alone, at: native.Alloc(sizeOf(v))}
	switch {
	case v.Name == "" || !isWritten(v):
	case isTextual(v) && l.kind != list:
		content, err := e.text(v, l)
		return []byte(content), err
	case v.Shape == contract.Pointer:
		c = cell{Value: v.Elem, at: native.Alloc(sizeOf(v.Elem))}
	case l.isNull() || v.Elem != nil && v.Elem.Shape == contract.Span:
		return nil, fmt.Errorf("%s cannot be set to %s", v.Name, l)
	default:
		err := e.put(c, l)
		if isSequence(v) {
			return cabi.View[byte](c.pointer(), l.len()*sizeOf(v.Elem)), err
		}
		return e.content(c), err
	}
	return c.bytes(), e.put(c, l)
}

// imageKey names an image, which is made once so that memory does not grow with the calls.
type imageKey struct {
	*answer
	value *contract.Value
}

func (l *load) imageOf(a *answer, v *contract.Value) []byte {
	build := func() ([]byte, error) { return (&encoder{load: l}).image(v, a.values[v]) }
	var image []byte // a mistake was reported when the answer was set
	if v.Owned() || v.Elem != nil && v.Elem.Owned() {
		image, _ = build()
	} else {
		image, _ = cached(l.Host, l.images, imageKey{a, v}, build)
	}
	return image
}

var success = new(answer)

// answer gives a call its result and its outputs, and returns those that it has written.
func (l *load) answer(frame *group) (written []*contract.Value) {
	c, a := frame.call, l.answerTo(frame.call)
	if a == nil {
		a = success
	}
	stated := a.values[c.Result].kind != blank
	switch {
	case c.Result == nil:
	case stated && c.Result.Shape == contract.Extension:
	case stated:
		copy(frame.cell(c.Result).bytes(), l.imageOf(a, c.Result))
	default:
		l.succeed(frame)
	}
	succeeded := frame.succeeded()
	for _, v := range lists.Filter(c.Args, isWritten) {
		out := frame.cell(v)
		_, given := a.values[v]
		if !given && (!succeeded || v.Dir != spec.Out || stated && c.Ending == contract.WithLength) {
			continue
		}
		switch written = append(written, v); {
		case v.Role == contract.Handshake:
			frame.shake(out, l.imageOf(a, v), stated)
		case v.Role == contract.Filled:
			if n := fill(out, l.imageOf(a, v)); c.Ending == contract.WithLength && !stated {
				frame.cell(c.Result).setInt(int64(n))
			}
		case out.pointer() == 0:
		case v.Elem != nil && v.Elem == c.Makes && !given:
			out.elem(0).setPointer(l.create(frame))
		case v.Shape == contract.Pointer:
			overwrite(out.elem(0), l.imageOf(a, v))
		case isSequence(v):
			fill(out, l.imageOf(a, v))
		default:
			image := l.imageOf(a, v)
			copy(cabi.View[byte](out.pointer(), len(image)), image)
		}
	}
	return written
}

// succeed sets the result that says "done".
func (l *load) succeed(frame *group) {
	c, result := frame.call, frame.cell(frame.call.Result).typed()
	switch {
	case c.Ending == contract.WithOK:
		result.setInt(1)
	case c.Ending == contract.WithOutcome:
		result.setInt(c.Successes[0].Value)
	case c.Ending == contract.WithHandle:
		result.setInt(l.lastHandle.Add(1))
	case c.Refused.Kind == contract.Argument:
		frame.give(c.Refused)
	case c.Makes == c.Result:
		result.setPointer(l.create(frame))
	case c.Lists != nil && isPointer(c.Result) && c.Result.Null != spec.NotNull: // the list is empty
	case c.Result.Shape == contract.Extension:
		(&encoder{load: l}).put(result, literal{})
	default:
		copy(result.bytes(), l.imageOf(success, c.Result))
	}
}

// create makes the object that a call asks the host for.
func (l *load) create(frame *group) cabi.Address {
	made := frame.call.Makes
	if made.Object.Table != nil {
		p, _ := l.table(made.Object.Table) // NULL says that it failed
		return p
	}
	creation := &group{base: native.Alloc(frameSize(frame.call)), call: frame.call}
	copy(creation.words(), frame.words())
	return l.issue(made.Object, creation).at
}

// fill puts as much as fits into a caller's array, and returns how many elements there are in all.
func fill(out cell, image []byte) int {
	if out.Meaning == spec.String {
		return cabi.PutString(out.pointer(), out.count(), string(image))
	}
	size := max(sizeOf(out.Elem), 1)
	for i := 0; i < min(out.count(), len(image)/size) && out.pointer() != 0; i++ {
		copy(cabi.View[byte](out.elem(i).at, min(size, out.stride())), image[i*size:])
	}
	return len(image) / size
}

// shake answers a size handshake: it gives the length, and the content only if all of that fits.
func (g *group) shake(out cell, image []byte, resultIsSet bool) {
	needed := len(image) / max(sizeOf(out.Elem), 1)
	if out.Meaning == spec.String {
		needed++
	}
	switch c := g.call; {
	case needed <= out.count():
		fill(out, image)
	case resultIsSet:
	case len(c.Successes) > 1:
		g.cell(c.Result).setInt(c.Successes[1].Value)
	case out.pointer() != 0 && c.Ending.IsVerdict():
		g.give(c.Refused)
	}
	g.cell(out.Length).setLength(needed)
}
