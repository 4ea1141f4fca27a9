package standin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"abikit/core/native"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// What the stand-in makes up.
const (
	sampleText     = "sample"
	sampleLength   = 64
	sampleCapacity = 4096    // of a buffer that the callee fills with as much as fits
	unstatedBytes  = 1 << 20 // the least behind a pointer whose length the spec does not state
)

// encoder writes a script's values into C memory, and makes up those that are left
// out. That memory is never freed, so it outlasts any lifetime.
type encoder struct {
	*load
	calling bool // the values are arguments for a plugin, and not answers
}

// given holds the values that a script states, among siblings.
type given map[*contract.Value]literal

// match pairs literals with values: those with a label by name among all, and the others in order.
func match(literals []literal, inOrder, all []*contract.Value) (given, error) {
	pairs := given{}
	for _, l := range literals {
		v := lists.Find(all, func(v *contract.Value) bool { return l.label != "" && cmp.Or(v.Name, "result") == l.label })
		if _, twice := pairs[v]; twice {
			return nil, fmt.Errorf("%s is given twice", l.label)
		} else if v != nil {
			pairs[v] = l
		} else if l.label != "" {
			return nil, fmt.Errorf("there is no %s, but %s", l.label, names(lists.Filter(all, func(v *contract.Value) bool { return !isPlumbing(v) })))
		}
	}
	open := lists.Filter(inOrder, func(v *contract.Value) bool { _, labelled := pairs[v]; return !labelled })
	for i, l := range lists.Filter(literals, func(l literal) bool { return l.label == "" }) {
		if i == len(open) {
			return nil, fmt.Errorf("%s is one value too many: it takes %s", l, names(inOrder))
		}
		pairs[open[i]] = l
	}
	return pairs, nil
}

func names(values []*contract.Value) string {
	var all []string
	for _, v := range values {
		all = append(all, cmp.Or(v.Name, "result"))
	}
	return cmp.Or(strings.Join(all, ", "), "none")
}

// putAll writes siblings. Numbers and texts go first, since they give the others their lengths and types.
func (e *encoder) putAll(g *group, values []*contract.Value, literals given) error {
	isSimple := func(v *contract.Value) bool {
		return v.Shape == contract.Number || v.Shape == contract.Text || v.Role == contract.Counter
	}
	for _, simple := range []bool{true, false} {
		for _, v := range lists.Filter(values, func(v *contract.Value) bool { return isSimple(v) == simple }) {
			l := literals[v]
			if l.kind == blank {
				l = e.implied(g, v, values, literals)
			}
			if err := e.put(g.cell(v), l); err != nil {
				return fmt.Errorf("%s: %w", cmp.Or(v.Name, "a value"), err)
			}
		}
	}
	for _, v := range values {
		if c, n := g.cell(v), lengthOf(v, literals[v]); isSequence(v) && n > c.count() {
			return fmt.Errorf("%s has %d elements, and room for %d", v.Name, n, c.count())
		}
	}
	return nil
}

// lengthOf returns how many elements a literal gives a sequence.
func lengthOf(v *contract.Value, l literal) int {
	if isTextual(v) && l.kind != list && !l.isNull() {
		return len(l.text)
	}
	return l.len()
}

// implied returns what v must be to go with its siblings, or _ if they say nothing.
func (e *encoder) implied(g *group, v *contract.Value, siblings []*contract.Value, literals given) literal {
	if v.Role == contract.OwnSize {
		return number(g.size)
	}
	if v.From != nil {
		return e.lastSeen(v.From)
	}
	length := -1
	for _, user := range siblings {
		l := literals[user]
		switch {
		case user.Step == v:
			return number(sizeOf(user.Elem))
		case user.Selector == v && l.kind != blank && len(user.Field.When) > 0:
			return number(int(user.Field.When[0].Value))
		case l.kind != blank && (user.Length == v || isOnlyFactor(v, user)):
			length = max(length, lengthOf(user, l))
		case l.len() > 0 && isOnlyFactor(v, user.Elem):
			length = max(length, l.item(0).len())
		}
	}
	user := lists.Find(siblings, func(user *contract.Value) bool { return user.Length == v })
	switch {
	case length >= 0:
		return number(length)
	case v.Example != nil || !e.calling || g.call == nil:
	case user != nil && (user.Role == contract.Filled || user.Role == contract.Handshake):
		return number(min(sampleCapacity, user.Limit))
	case user != nil && user.Elem.Shape == contract.Number && user.Meaning != spec.String:
		return number(min(sampleLength, user.Limit))
	case user != nil && user.Meaning == spec.String:
		return number(min(len(sampleText), user.Limit))
	}
	return literal{}
}

func isOnlyFactor(v, of *contract.Value) bool {
	return of != nil && of.Extent != nil && of.Extent.Constant == 1 && len(of.Extent.Factors) == 1 && of.Extent.Factors[0].Value == v
}

// put writes one value, whose siblings' numbers are in place.
func (e *encoder) put(c cell, l literal) error {
	switch c = c.typed(); {
	case c.Role == contract.Reserved:
	case c.Shape == contract.Number && l.kind == blank:
		e.putBlankNumber(c)
	case c.Shape == contract.Number:
		return e.putNumber(c, l)
	case c.Shape == contract.Struct:
		return e.putRecord(c, l)
	case c.Shape == contract.Inline:
		return e.putElements(c, sizeOf(c.Value)/max(sizeOf(c.Elem), 1), l)
	case c.Shape == contract.Unknown && l.kind != blank:
		return fmt.Errorf("a script cannot write a %s", c.Type)
	case c.Shape == contract.Unknown:
	default:
		p, err := e.pointer(c, l)
		c.setPointer(p)
		return err
	}
	return nil
}

func (e *encoder) pointer(c cell, l literal) (cabi.Address, error) {
	switch {
	case l.isNull():
		return 0, nil
	case c.Shape == contract.Text:
		content, err := e.text(c.Value, l)
		p := native.Alloc(len(content) + 1)
		copy(cabi.View[byte](p, len(content)), content)
		return p, err
	case l.kind == word && l.text[0] == '#':
		o, err := e.numbered(l.text)
		if err != nil {
			return 0, err
		} else if !o.isA(c.Value) {
			return 0, fmt.Errorf("%s is no %s", o, c.Type)
		}
		return o.at, nil
	case c.Meaning == spec.Self:
		return e.self(), nil
	case c.Shape == contract.Function && l.kind == blank:
		return e.function(c.Callback)
	case c.Object != nil || c.Pointee() != nil && c.Pointee().Table:
		return e.blankObject(c, l)
	case l.kind == blank && (c.Place != nil && c.Loops || c.Null != spec.NotNull && isUntyped(c.Value)):
		return 0, nil
	case isSequence(c.Value):
		return e.sequence(c, l)
	case c.Shape == contract.Pointer && l.kind != list:
		return e.one(c, c.Elem, l)
	case c.Shape == contract.Variant:
		return e.variant(c, l)
	case c.Shape == contract.Choice:
		return e.choice(c, l)
	case c.Shape == contract.Function:
		return 0, errors.New("a function is written as _ or NULL")
	}
	return e.buffer(c, l)
}

// isUntyped reports whether nothing says what v points to, so that zeros there might be followed.
func isUntyped(v *contract.Value) bool {
	return v.Shape == contract.Extension || v.Shape == contract.Address && v.Type.Pointee().Struct() == nil
}

func (e *encoder) text(v *contract.Value, l literal) (string, error) {
	known, found := e.constants[l.text]
	switch {
	case l.kind == word && found && known.Kind == spec.TextLiteral:
		return known.Text, nil
	case l.kind == word || l.kind == text:
		return l.text, nil
	case l.kind != blank:
		return "", fmt.Errorf("%s is no text", l)
	case v.Supply == contract.LibraryPath:
		return e.path, nil
	case v.Example != nil:
		return v.Example.Text, nil
	case v.Meaning == spec.Bytes || v.Dir == spec.Out && e.calling:
		return "", nil
	}
	return sampleText, nil
}

// one returns the address of a new value for c to point to.
func (e *encoder) one(c cell, v *contract.Value, l literal) (cabi.Address, error) {
	size := sizeOf(v)
	if c.Null == spec.NullUnstated || v.Record != nil && hasFlexibleArray(v.Record) {
		size += unstatedBytes
	}
	inner := cell{Value: v, at: native.Alloc(size), in: c.in}
	if e.calling && c.Dir == spec.Out && l.kind == blank { // the callee expects nothing there but a size
		if r := v.Record; r != nil && r.SizeField != nil {
			inner.open().cell(r.SizeField).setInt(int64(e.presentedSize(r)))
		}
		return inner.at, nil
	}
	return inner.at, e.put(inner, l)
}

func hasFlexibleArray(r *contract.Record) bool {
	return slices.ContainsFunc(r.Members, func(v *contract.Value) bool { return v.Shape == contract.Inline && sizeOf(v) == 0 })
}

func (e *encoder) putRecord(c cell, l literal) error {
	r := c.Record
	if l.kind != blank && l.kind != record || l.text != "" && l.kind == record && l.text != r.Name {
		return fmt.Errorf("%s is no %s: write one as {field: value, field: value}", l, c.Type)
	}
	all := r.Flat()
	literals, err := match(l.items, lists.Filter(all, func(v *contract.Value) bool { return !isPlumbing(v) }), all)
	if err != nil {
		return err
	}
	g := &group{base: c.at, record: r, size: e.presentedSize(r), outer: c.in}
	isSet := func(v *contract.Value) bool {
		_, stated := literals[v]
		return g.holds(v) && (stated || v.Selector == nil && !r.Union)
	}
	if r.Header != nil {
		literals[r.Header] = variantHeader(r, literals[r.Header])
	}
	if err := e.putAll(g, lists.Filter(all, isSet), literals); err != nil {
		return err
	}
	for arm := range g.fields() { // that of a tag which came without one
		if !isSet(arm.Value) && !r.Union {
			err = errors.Join(err, e.put(arm, literal{}))
		}
	}
	return err
}

// variantHeader adds to a header what makes it that of r.
func variantHeader(r *contract.Record, header literal) literal {
	if header.kind == blank {
		header = literal{kind: record}
	}
	set := func(field *contract.Value, n int) {
		if !slices.ContainsFunc(header.items, func(l literal) bool { return l.label == field.Name }) {
			header.items = append(slices.Clip(header.items), number(n))
			header.items[len(header.items)-1].label = field.Name
		}
	}
	for _, condition := range r.Conditions {
		set(condition.Field, int(condition.Cases[0].Int))
	}
	if size := r.Header.Record.SizeField; size != nil {
		set(size, layoutOf(r).Size)
	}
	return header
}

func (e *encoder) variant(c cell, l literal) (cabi.Address, error) {
	header := c.Elem.Record
	if l.kind == record && l.text == "" || l.text == header.Name {
		return e.one(c, c.Elem, l)
	}
	var known []string
	for _, r := range header.Variants {
		if l.kind == blank || r.Name == l.text {
			return e.one(c, structOf(r), l)
		}
		known = append(known, r.Name+"{...}")
	}
	return 0, fmt.Errorf("write one of %s", strings.Join(known, ", "))
}

// choice points to the first of the types that the literal can be, with text last.
func (e *encoder) choice(c cell, l literal) (p cabi.Address, err error) {
	for _, wantText := range []bool{false, true} {
		for _, v := range lists.Filter(c.Choices, func(v *contract.Value) bool { return (v.Shape == contract.Text) == wantText }) {
			if p, err = e.one(c, v, l); err == nil {
				e.remember(p, v, 1).single = true
				return p, nil
			}
		}
	}
	return 0, err
}

// blankObject returns the host's table, or an object that is there already.
func (e *encoder) blankObject(c cell, l literal) (cabi.Address, error) {
	switch r := c.Pointee(); {
	case l.kind != blank:
		return 0, fmt.Errorf("%s is no %s: name one as #1, or write _", l, c.Type)
	case c.Place != nil && c.Loops:
		return 0, nil
	case r.IsHostTable() || !e.calling && r != nil && r.Table:
		return e.table(r)
	}
	if o := e.latest(func(o *object) bool { return o.isA(c.Value) }); o != nil {
		return o.at, nil
	}
	switch {
	case c.Object != nil && c.Object.Provider == spec.HostSide:
		return e.issue(c.Object, nil).at, nil
	case c.Null == spec.NotNull && e.calling:
		return 0, fmt.Errorf("there is no %s yet", c.Type)
	}
	return 0, nil
}
