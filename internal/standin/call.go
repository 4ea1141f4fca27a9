package standin

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"abikit/core"
	"abikit/core/native"
	"abikit/internal/callshape"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
)

// Call carries out /call: line is a name and its arguments. Each plugin that has something
// of that name gets the call. An error means that the line is wrong, not a plugin.
func (h *Host) Call(line string) error {
	name, literals, err := cutName(line)
	if err != nil {
		return err
	}
	if h.running() == nil {
		h.miss(name, errors.New("no plugin that the stand-in knows is loaded"))
		return nil
	}
	m, err := pick(name, h.callable(), "no export, no function of a plugin's table, and no member through which the stand-in got a callback")
	if err != nil {
		return err
	}
	if m.value != nil {
		err = h.callKept(m, literals)
	} else {
		err = h.callFunction(m.call, literals)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", m.name, err)
	}
	return nil
}

// miss tells of a sound line that found nothing to call. That fails a script, unless it is expected.
func (h *Host) miss(name string, why error) {
	h.log.As(textlog.Mistake).Print("[stand-in] ", name, " was not called: ", why.Error())
}

// callable lists what /call can name. A member through which callbacks may come counts before any has.
func (h *Host) callable() (all []member) {
	add := func(m member) {
		if !slices.ContainsFunc(all, func(other member) bool { return other.name == m.name }) {
			all = append(all, m)
		}
	}
	for _, l := range h.running() {
		for _, k := range l.keptWhere(func(*kept) bool { return true }) {
			add(member{k.name(), k.value.Callback, k.value})
		}
		for _, c := range l.pluginCalls() {
			add(member{name: c.Subject, call: c})
		}
		for _, r := range lists.Filter(h.answerable, l.sees) {
			for _, c := range r.Functions {
				if v := lists.Find(c.Args, func(v *contract.Value) bool { return v.Shape == contract.Function }); v != nil && !v.Releases {
					add(member{c.Subject, v.Callback, v})
				}
			}
		}
	}
	return all
}

// pluginCalls returns the exports, and the functions of the tables that a plugin provides.
func (l *load) pluginCalls() (all []*contract.Call) {
	for _, api := range l.apis {
		for _, r := range lists.Filter(api.Records, isTable) {
			if !r.IsHostTable() && l.own != nil && l.sees(r) || l.latest(func(o *object) bool { return o.table == r && !o.ofHost }) != nil {
				all = append(all, r.Functions...)
			}
		}
	}
	if l.own != nil {
		all = append(all, l.api.Exports...)
	}
	return all
}

func (h *Host) callKept(m member, literals []literal) error {
	values, err := arguments(m.call, literals)
	if err != nil {
		return err
	}
	found := false
	for _, l := range h.running() {
		for _, k := range l.keptWhere(func(k *kept) bool { return k.name() == m.name }) {
			found = true
			if err := l.callBack(k, values); err != nil {
				return err
			}
		}
	}
	if !found {
		h.miss(m.name, errors.New("the stand-in holds no callback that came through it"))
	}
	return nil
}

func (h *Host) callFunction(c *contract.Call, literals []literal) error {
	var subject *object
	loads := lists.Filter(h.running(), func(l *load) bool { return slices.Contains(l.pluginCalls(), c) })
	if len(literals) > 0 && literals[0].kind == word && literals[0].text[0] == '#' && literals[0].label == "" {
		o, err := h.numbered(literals[0].text)
		if err != nil {
			return err
		}
		if loads = []*load{o.load}; c.This != nil || c.Table != nil {
			subject, literals = o, literals[1:]
		}
	}
	values, err := arguments(c, literals)
	if err != nil {
		return err
	}
	var missed error
	called := false
	for _, l := range loads {
		t, err := l.aim(c, subject)
		if err != nil {
			missed = err
			continue
		}
		frame, err := l.prepare(t, values)
		if err != nil {
			return err
		}
		called = true
		l.run(t, frame) // a fault is an event
	}
	if !called {
		h.miss(c.Subject, missed)
	}
	return nil
}

// stated returns the arguments of c that a script gives in order, without and with the lengths of arrays.
func stated(c *contract.Call) (needed, withLengths []*contract.Value) {
	withLengths = lists.Filter(c.Args, func(v *contract.Value) bool {
		supplied := v.Supply != contract.NoSupply || v.Pointee().IsHostTable() || v.Shape == contract.Function
		return !isPlumbing(v) && !supplied && (v.Dir != spec.Out || v.Shape == contract.Buffer || v.Shape == contract.Choice)
	})
	return lists.Filter(withLengths, func(v *contract.Value) bool { return v.Role != contract.Counter }), withLengths
}

// SampleLine returns a line that calls c under a name, with what the stand-in would make up.
func SampleLine(name string, c *contract.Call) string {
	line := "/call " + name
	needed, _ := stated(c)
	for _, v := range needed {
		value := "_"
		if v.Shape == contract.Number && v.From == nil && v.Meaning != spec.Packed && v.Meaning != spec.Major && v.Meaning != spec.Minor {
			room := cabi.Borrow()
			made := cell{Value: v, at: room.Alloc(sizeOf(v))}
			made.setSample(true)
			value = formatNumber(made, 0)
			room.Return()
		}
		line += " " + value
	}
	return line
}

// arguments pairs a script's values with those of c. The lengths of arrays may be left
// out, all together, and what the stand-in passes by itself can be given only by name.
func arguments(c *contract.Call, literals []literal) (given, error) {
	needed, withLengths := stated(c)
	values, err := match(literals, needed, c.Args)
	if inFull, wrong := match(literals, withLengths, c.Args); err != nil && wrong == nil {
		values, err = inFull, nil
	}
	if missing := lists.Filter(needed, func(v *contract.Value) bool { _, stated := values[v]; return !stated }); err == nil && missing != nil {
		err = fmt.Errorf("no value for %s: it takes %s, and _ makes one up", names(missing), names(needed))
	}
	return values, err
}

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

// outcome is what a call has given.
type outcome struct {
	frame   *group
	objects []*object // that are new
}

// invoke calls c with values, and makes up the other arguments.
func (l *load) invoke(c *contract.Call, subject *object, values given) (outcome, error) {
	t, err := l.aim(c, subject)
	if err != nil {
		return outcome{}, err
	}
	frame, err := l.prepare(t, values)
	if err != nil {
		return outcome{}, err
	}
	return l.run(t, frame)
}

// run makes a call, prints what it gives and learns from that.
func (l *load) run(t target, frame *group) (result outcome, err error) {
	c := t.call
	printout := l.begin(frame)
	l.lend(frame)
	l.trace(core.Reached, t.name)
	if err := l.cross(t, frame); err != nil {
		return result, err
	}
	defer l.plugin.Link.Visit(c.Subject, &err).End()
	received := lists.Filter(c.Args, func(v *contract.Value) bool { return v.Role == contract.Output && frame.succeeded() })
	if c.Result != nil {
		received = append(received, c.Result)
		if err := frame.firstBroken(c.Result.Checks); err != nil {
			l.plugin.Report(core.Event{Kind: core.BadCall, Where: c.Subject, Cause: core.BadArgument, Text: c.Subject + " returned what the spec does not allow: " + err.Error()})
			return result, err
		}
	}
	s := &lesson{load: l, frame: frame, parent: t.subject}
	for _, v := range received {
		if at := frame.cell(v); v == c.Result {
			s.learn(at)
		} else if at.pointer() != 0 {
			s.learn(at.elem(0))
		}
	}
	written := lists.Filter(c.Args, func(v *contract.Value) bool { return isWritten(v) && (v.Role == contract.Filled || frame.succeeded()) })
	if gave := printout.outcome(written); gave != "" {
		l.print(printout.asked + gave)
	}
	for _, o := range lists.Filter(s.objects, func(o *object) bool { return o.table != nil }) {
		if fields := l.formatRecord(o.fields()); fields != "{}" {
			l.print(o.String() + " = " + fields)
		}
	}
	l.printLoans()
	l.advance(t, frame)
	for _, v := range received {
		l.free(frame.cell(v), t.subject)
	}
	return outcome{frame, s.objects}, nil
}

// cross enters the plugin, on a thread that plays the part which the function needs.
func (l *load) cross(t target, frame *group) (err error) {
	shape, _ := callshape.Of(t.call) // prepare has checked it
	words := frame.words()
	call := func() {
		err = l.plugin.Call(t.name, func() error {
			var args cabi.Args
			copy(args[:], words)
			result, err := l.link.Bridge.Call(t.fn, shape, &args)
			if v := t.call.Result; v != nil && v.Shape != contract.Struct {
				words[len(words)-1] = result
			}
			return err
		})
	}
	defer l.entered.Store(l.entered.Swap(l))
	if t.call.Thread == nil || t.call.Thread.Index == 0 {
		call()
		return err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		l.parts.Store(native.CurrentThread(), t.call.Thread.Name)
		defer l.parts.Delete(native.CurrentThread())
		call()
	}()
	<-done
	return err
}

// advance notes what a call with a role has done to the plugin or to its object.
func (l *load) advance(t target, frame *group) {
	c, o := t.call, t.subject
	switch {
	case c == l.api.Load:
		l.started, l.isStarted = frame.words()[len(c.Args)], frame.succeeded()
	case c == l.api.Unload:
		l.isStarted = false
	case o == nil || o.kind == nil:
	case c.Entry == spec.DestroyEntry:
		l.forget(o)
	case c.Entry == spec.StopEntry:
		o.stops = lists.Filter(o.stops, func(stop *contract.Call) bool { return stop != c })
	case c.Entry == spec.StartEntry && frame.succeeded():
		if stop := lists.Find(o.kind.Stages, func(s contract.Stage) bool { return s.Start == c }).Stop; stop != nil && !slices.Contains(o.stops, stop) {
			o.stops = append(o.stops, stop)
		}
	}
}

// free gives back a result or an output that is the receiver's to free.
func (l *load) free(c cell, subject *object) {
	if c.Role == contract.Output && c.pointer() != 0 {
		c = c.elem(0)
	}
	switch {
	case !c.Owned() || c.pointer() == 0:
	case c.FreeLibc:
		native.Free(c.pointer())
	default:
		if t, err := l.aim(c.Free, subject); err == nil {
			frame := &group{base: native.Alloc(frameSize(c.Free)), call: c.Free}
			for _, v := range c.Free.Args {
				frame.cell(v).setPointer(cmp.Or(map[spec.Meaning]cabi.Address{spec.This: t.this, spec.Self: l.self()}[v.Meaning], c.pointer()))
			}
			l.trace(core.Reached, t.name)
			l.cross(t, frame)
		}
	}
}
