package standin

import (
	"slices"

	"abikit/core"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// kept is a function that a plugin has given the host for later.
type kept struct {
	through *contract.Call  // that passed it
	value   *contract.Value // the argument or field that held it
	first   bool            // of those that came with one call
	fn      cabi.Func
	context cabi.Address
	handle  int64 // of its registration, if the member answers with one
}

// name is what follows /call.
func (k *kept) name() string { return callbackName(k.through, k.value, k.first) }

func callbackName(through *contract.Call, v *contract.Value, first bool) string {
	if first {
		return through.Subject
	}
	return through.Subject + "." + v.Name
}

func (l *load) keep(through *contract.Call, c cell, first bool) *kept {
	k := &kept{through: through, value: c.Value, first: first, fn: cabi.Func(c.pointer())}
	if c.Context != nil {
		k.context = c.in.cell(c.Context).pointer()
	}
	l.trace(core.Registered, k.name())
	l.mu.Lock()
	defer l.mu.Unlock()
	l.callbacks = append(l.callbacks, k)
	return k
}

func (l *load) keptWhere(wanted func(*kept) bool) []*kept {
	l.mu.Lock()
	defer l.mu.Unlock()
	return lists.Filter(l.callbacks, wanted)
}

func (l *load) drop(unwanted func(*kept) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.callbacks = slices.DeleteFunc(l.callbacks, unwanted)
}

// release ends the registrations that the arguments of a call name.
func (l *load) release(frame *group) {
	for _, v := range lists.Filter(frame.call.Args, func(v *contract.Value) bool { return v.Releases }) {
		c := frame.cell(v)
		l.drop(func(k *kept) bool {
			if v.Shape == contract.Number {
				return k.handle != 0 && k.handle == c.int()
			}
			return k.fn == cabi.Func(c.pointer()) && (v.Context == nil || k.context == frame.cell(v.Context).pointer())
		})
	}
}

// callBack calls k, unless an earlier callback has ended its registration.
func (l *load) callBack(k *kept, literals given) error {
	if l.keptWhere(func(other *kept) bool { return other == k }) == nil {
		return nil
	}
	t := target{call: k.value.Callback, fn: k.fn, context: k.context, name: k.name()}
	frame, err := l.prepare(t, literals)
	if err != nil {
		return err
	}
	if k.value.Lasts == spec.UntilCalled {
		l.drop(func(other *kept) bool { return other == k })
	}
	l.run(t, frame)
	return nil
}
