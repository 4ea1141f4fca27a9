package standin

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// How much of an array is printed.
const (
	shownElements = 32
	shownBytes    = 256
	mostCompared  = 1 << 24 // bytes, to tell whether all elements are alike
)

// isPlumbing reports whether the stand-in passes v by itself, so that scripts neither give nor see it.
func isPlumbing(v *contract.Value) bool {
	return slices.Contains([]spec.Meaning{spec.Self, spec.This, spec.Context, spec.Size, spec.Reserved}, v.Meaning)
}

// isWritten reports whether the callee may write to what v points to.
func isWritten(v *contract.Value) bool {
	return v.Role != contract.Counter && v.Dir != spec.In || v.Elem != nil && v.Elem.Shape == contract.Span && v.Elem.Dir != spec.In
}

// printout is a call as it is printed: Desk.Find("spot") -> 1, level=0.5.
type printout struct {
	*load
	frame *group
	asked string
	rooms map[*contract.Value]int // of the arrays, before the callee could change their lengths
}

// begin reads a call before it is made or answered.
func (l *load) begin(frame *group) printout {
	t := printout{load: l, frame: frame, rooms: map[*contract.Value]int{}}
	var args []string
	for _, v := range frame.call.Args {
		if v.Role == contract.Handshake {
			t.rooms[v] = frame.cell(v).count()
		}
		if !isPlumbing(v) && v.Dir != spec.Out {
			args = append(args, l.format(frame.cell(v)))
		}
	}
	t.asked = frame.call.Subject + "(" + strings.Join(args, ", ") + ")"
	return t
}

// outcome prints the result and the outputs that were written, or "" if there is none.
func (t printout) outcome(written []*contract.Value) string {
	var parts []string
	call := t.frame.call
	if call.Result != nil {
		parts = append(parts, t.format(t.frame.cell(call.Result)))
	}
	for _, v := range call.Args {
		switch c := t.frame.cell(v); {
		case v.Lasts > spec.ForCall:
		case !isWritten(v) && call.Kind != contract.HostFunction:
			parts = append(parts, t.formatWrittenFields(c, v.Name)...)
		case !slices.Contains(written, v):
		case v.Role == contract.Handshake && c.count() > t.rooms[v]:
			parts = append(parts, v.Len+"="+strconv.Itoa(c.count()))
		case v.Role == contract.Filled && call.Ending == contract.WithLength && v.Meaning != spec.String && c.pointer() != 0:
			parts = append(parts, v.Name+"="+t.formatElements(c, max(0, min(c.count(), int(t.frame.cell(call.Result).int())))))
		default:
			parts = append(parts, v.Name+"="+t.format(c))
		}
	}
	if parts == nil {
		return ""
	}
	return " -> " + strings.Join(parts, ", ")
}

// formatWrittenFields prints the buffers to write to that lie within an input.
func (l *load) formatWrittenFields(c cell, path string) (parts []string) {
	if r := c.Reached(); r == nil || r.Table || c.Null == spec.NullUnstated && isPointer(c.Value) {
		return nil
	}
	i := 0
	for inner := range c.inside() {
		name := path
		if c.Shape == contract.Struct {
			name += "." + inner.Name
		} else if isSequence(c.Value) {
			name += "[" + strconv.Itoa(i) + "]"
		}
		if i++; isWritten(inner.Value) {
			parts = append(parts, name+"="+l.format(inner))
		} else {
			parts = append(parts, l.formatWrittenFields(inner, name)...)
		}
	}
	return parts
}

// format prints a value much as a script would write it.
func (l *load) format(c cell) string {
	switch c = c.typed(); {
	case c.Shape == contract.Number:
		return formatNumber(c, l.api.MinorBits)
	case c.Shape == contract.Struct:
		return l.formatRecord(c.open())
	case c.Shape == contract.Unknown:
		return "?"
	case isPointer(c.Value) && c.pointer() == 0:
		return "NULL"
	case c.Shape == contract.Text:
		return strconv.Quote(cabi.String(c.pointer()))
	case c.Shape == contract.Function:
		return c.Callback.Subject
	case isSequence(c.Value):
		return l.formatElements(c, c.count())
	case c.Shape == contract.Variant:
		return c.variant().Record.Name + l.format(c.variant())
	}
	if o := l.objectAt(c); o != nil {
		return o.String()
	}
	if m, ours := l.typedMemory(c.pointer()); ours {
		return l.formatMemory(m)
	}
	switch {
	case c.Pointee().IsHostTable():
		return c.Pointee().Name
	case c.Shape != contract.Pointer || c.Place != nil && c.Loops:
	case c.Null != spec.NullUnstated:
		return l.format(c.elem(0))
	case c.Pointee() != nil:
		return cmp.Or(l.tryFormat(c.elem(0)), formatAddress(c))
	}
	return formatAddress(c)
}

func formatAddress(c cell) string { return fmt.Sprintf("%#x", uintptr(c.pointer())) }

// tryFormat is for where the spec promises nothing. It returns "" if c cannot be read.
func (l *load) tryFormat(c cell) string {
	defer cabi.ReturnOnWildPointer()()
	return l.format(c)
}

func (l *load) formatRecord(g *group) string {
	var fields []string
	for c := range g.fields() {
		switch {
		case isPlumbing(c.Value) || c.Field.Func() != nil || g.record.Union && c.Shape != contract.Number:
		case c.Name == "":
			fields = append(fields, l.format(c))
		default:
			fields = append(fields, c.Name+": "+l.format(c))
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func (l *load) formatElements(c cell, n int) string {
	if n < 0 {
		return "?"
	}
	if isTextual(c.Value) {
		content := cabi.View[byte](c.first(), n)
		if c.Meaning == spec.String {
			return strconv.Quote(cabi.InlineString(c.first(), n))
		} else if n > shownBytes {
			return strconv.Quote(string(content[:shownBytes])) + "..."
		}
		return strconv.Quote(string(content))
	}
	const tooManyToSpell = 8
	if size := c.stride(); n > tooManyToSpell && c.Elem.Shape == contract.Number && n <= mostCompared/size {
		if all := cabi.View[byte](c.first(), n*size); bytes.Equal(all[size:], all[:len(all)-size]) {
			return fmt.Sprintf("[%s; %d]", l.format(c.elem(0)), n)
		}
	}
	var items []string
	for i := range min(n, shownElements) {
		items = append(items, l.format(c.elem(i)))
	}
	if n > shownElements {
		items = append(items, "...")
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (l *load) formatMemory(m memory) string {
	if m.single {
		return l.format(m.cell.elem(0))
	}
	return l.formatElements(m.cell, m.Count)
}
