package gogen

import (
	"strconv"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// companion is the encoded value of a hidden member.
type companion struct {
	*member
	encoded string
}

// companions returns the siblings that are written from m's Go value too.
func (m *member) companions(arena string) (all []companion) {
	if m.form.whyRaw != "" || m.Shape == contract.Inline {
		return nil
	}
	if step := m.step(); step != nil {
		all = append(all, companion{step, step.encodeCount(sizeOf(m.Elem.Record))})
	}
	if length := m.length(); length != nil && m.Sharers()[0] == m.Value {
		all = append(all, companion{length, length.encodeCount(commonLength(m, arena))})
	}
	if context := m.context(); context != nil && context.hidden && context.Users[0] == m.Value {
		all = append(all, companion{context, commonContext(context)})
	}
	return all
}

// commonContext returns the context to pass for the callbacks that use it.
func commonContext(context *member) string {
	if len(context.Users) == 1 {
		return context.siblings.of(context.Users[0]).value() + ".Context"
	}
	var sharers []string
	for _, user := range context.Users {
		sharers = append(sharers, "cabi.Callback("+context.siblings.of(user).value()+")")
	}
	return call("cabi.SharedContext", sharers...)
}

// commonLength returns the count to pass for first and its sharers. Unless the receiver is sure to
// notice a wrong one, the arena makes the call fail.
func commonLength(first *member, arena string) string {
	sharers := first.Sharers()
	if len(sharers) == 1 && (first.Unlimited() || first.Length.Size >= 4 && !first.calleeTrusts) {
		return "len(" + first.value() + ")"
	}
	args, limit := []string{"cabi.Unlimited"}, first.Limit
	for _, v := range sharers {
		m := first.siblings.of(v)
		limit = min(limit, m.Limit)
		if !m.Unlimited() {
			args[0] = strconv.Itoa(limit)
		}
		if m.Null != spec.NotNull && m.form.goType != "string" && len(sharers) > 1 {
			args = append(args, "cabi.OptionalLen("+m.value()+")")
		} else {
			args = append(args, "len("+m.value()+")")
		}
	}
	return call(arena+".Length", args...)
}
