package standin

import (
	"errors"
	"fmt"
	"slices"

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
