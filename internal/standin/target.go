package standin

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"abikit/core/native"
	"abikit/internal/callshape"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// target is a function of a plugin, with what it is reached through.
type target struct {
	name    string
	call    *contract.Call
	fn      cabi.Func
	subject *object // nil if it needs none
	this    cabi.Address
	context cabi.Address
}

// isSubject reports whether c is called on o, or else is in the table o.
func isSubject(o *object, c *contract.Call) bool {
	if c.This != nil && c.ThisFrom != contract.FromField {
		return !o.ofHost && o.isA(c.This)
	}
	return !o.ofHost && c.Table != nil && o.table == c.Table
}

// aim finds c for subject or, if that is nil, for the newest object that suits it.
func (l *load) aim(c *contract.Call, subject *object) (t target, err error) {
	t = target{name: c.Subject, call: c, fn: l.exports[c]}
	if c.This == nil && c.Table == nil {
		if t.fn == 0 {
			err = l.lacks()
		}
		return t, err
	}
	t.subject = subject.nearest(func(o *object) bool { return isSubject(o, c) })
	if subject == nil {
		t.subject = l.latest(func(o *object) bool { return isSubject(o, c) })
	}
	var table *object
	if c.Table != nil {
		if table, err = l.findTable(c.Table, cmp.Or(t.subject, subject)); err != nil {
			return t, err
		}
		if t.subject == nil && isSubject(table, c) {
			t.subject = table
		}
		fields := table.fields()
		if t.fn = 0; fields.holds(c.Slot) && !spec.Version(l.version(l.homes[c.Table.Struct])).Before(c.Since) {
			t.fn = cabi.Func(fields.cell(c.Slot).pointer())
		}
	}
	switch {
	case t.fn == 0:
		return t, l.lacks()
	case t.subject == nil && subject != nil:
		return t, fmt.Errorf("%s is no %s", subject, c.This.Object.Name)
	case t.subject == nil:
		return t, l.noneYet(c.This.Object.Name, c.This.Object, nil)
	case c.ThisFrom == contract.FromField:
		t.this = table.fields().cell(c.Table.ThisField).pointer()
	default:
		t.this = t.subject.at
	}
	return t, nil
}

// findTable returns the plugin's r that goes with an object, which may be nil. It looks an extension up.
func (l *load) findTable(r *contract.Record, from *object) (*object, error) {
	isWanted := func(o *object) bool { return o.table == r && !o.ofHost }
	if o := from.nearest(isWanted); o != nil {
		return o, nil
	}
	lookup := lists.Find(l.pluginCalls(), func(c *contract.Call) bool { return c.Result != nil && slices.Contains(r.Lookups, c.Result) })
	if lookup == nil {
		if o := l.latest(isWanted); o != nil {
			return o, nil
		}
		return nil, l.noneYet(r.Name, r.Object, r)
	}
	t, err := l.aim(lookup, from)
	if err != nil {
		return nil, err
	}
	isFound := func(o *object) bool { return isWanted(o) && o.parent == t.subject }
	for i := 0; l.latest(isFound) == nil; i++ {
		if i == len(r.IDs) {
			return nil, l.lacks()
		}
		if _, err := l.invoke(lookup, t.subject, given{lookup.Result.ID: {kind: text, text: r.IDs[i].Value.Text}}); err != nil {
			return nil, err
		}
	}
	return l.latest(isFound), nil
}

// noneYet says how a script gets an object or a table that it needs.
func (l *load) noneYet(name string, kind *contract.Object, table *contract.Record) error {
	wanted := &object{kind: kind, table: table}
	maker := lists.Find(l.pluginCalls(), func(c *contract.Call) bool {
		v := cmp.Or(c.Makes, c.Result)
		return v != nil && wanted.isA(v)
	})
	if maker == nil {
		return fmt.Errorf("%s has given no %s", l.name, name)
	}
	return fmt.Errorf("there is no %s yet: /call %s gives one", name, maker.Subject)
}

// prepare writes the arguments of a call, and refuses those that the spec does not allow.
func (l *load) prepare(t target, values given) (*group, error) {
	c := t.call
	if err := callshape.Check(c); err != nil {
		return nil, err
	}
	frame := &group{base: native.Alloc(frameSize(c)), call: c, this: t.subject}
	var open []*contract.Value
	for i, v := range append(slices.Clip(c.Args), c.Result) {
		word := &frame.words()[i]
		switch _, stated := values[v]; {
		case v == nil:
		case v.Shape == contract.Struct:
			*word = cabi.Word(native.Alloc(sizeOf(v)))
			if v != c.Result {
				open = append(open, v)
			}
		case v == c.Result:
		case v.Role == contract.This:
			*word = cabi.Word(t.this)
		case v.Role == contract.OwnContext && !stated:
			*word = cabi.Word(t.context)
		case v.Supply == contract.LoadResult && !stated:
			*word = l.started
		default:
			open = append(open, v)
		}
	}
	if err := (&encoder{l, true}).putAll(frame, open, values); err != nil {
		return nil, err
	}
	for _, v := range c.Args {
		if v.Shape == contract.Number && !scalarOf(v).Float { // a callee may count on its being widened
			frame.words()[v.Index] = cabi.Word(frame.cell(v).int())
		}
	}
	err := frame.firstBroken(c.Checks)
	for _, index := range c.Indexes {
		if n, known := l.below(index, t.subject); known && uint64(frame.cell(index).int()) >= uint64(n) {
			err = fmt.Errorf("%s must be below %d", index.Name, n)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the spec does not allow that call: %w", err)
	}
	return frame, nil
}

// below returns the count that a field gives an index, if the plugin has shown it.
func (l *load) below(index *contract.Value, subject *object) (n int, known bool) {
	if index.Below == nil {
		return 0, false
	}
	if holder := subject.nearest(func(o *object) bool { return o.table == index.Below.Holder }); holder != nil {
		return int(holder.fields().cell(index.Below).int()), true
	}
	n, err := strconv.Atoi(l.lastSeen(index.Below).text)
	return n, err == nil
}
