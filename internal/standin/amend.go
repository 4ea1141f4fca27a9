package standin

import (
	"slices"
	"strings"

	"abikit/core/bind"
	"abikit/core/native"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// Amend returns the [bind.Options.Amend] of a real host of the named API. Its tables
// then follow the spec. The stand-in serves the members that the host lacks and those
// that a script has answered, and the member called lookup finds the services that it has.
func (h *Host) Amend(api, lookup string) func(bind.Checker, *bind.Layout) {
	var s *side
	return func(runtime bind.Checker, layout *bind.Layout) {
		if s == nil || s.runtime != runtime { // a host may be started again
			s = h.newSide(h.named(api), runtime)
		}
		if len(layout.Thunks) == 0 {
			return
		}
		name, _, _ := strings.Cut(layout.Thunks[0].Name, ".")
		if r := lists.Find(h.answerable, func(r *contract.Record) bool { return r.Name == name }); r != nil {
			*layout = s.merge(r, *layout, lookup)
		}
	}
}

// merge lays out r as the spec says, with the real host's functions and fields where it has them.
func (s *side) merge(r *contract.Record, real bind.Layout, lookup string) bind.Layout {
	merged := s.layout(r)
	for i, own := range merged.Thunks {
		c := lists.Find(r.Functions, func(c *contract.Call) bool { return c.Subject == own.Name })
		theirs := lists.Find(real.Thunks, func(t cabi.Thunk) bool { return t.Name == own.Name && t.Shape.Params == own.Shape.Params })
		if theirs.Run == nil {
			continue
		}
		if own.Name == lookup {
			theirs.Run = s.lookup(c, theirs.Run)
		}
		merged.Thunks[i].Refused = theirs.Refused
		merged.Thunks[i].Run = func(args *cabi.Args) cabi.Word {
			if s.answerTo(c) != nil {
				return own.Run(args)
			}
			return theirs.Run(args)
		}
	}
	fillOwn := merged.Fill
	merged.Fill = func(p cabi.Address) {
		fillOwn(p)
		ours := &group{base: p, record: r, size: merged.Size}
		theirs := &group{base: native.Alloc(real.Size), record: r, size: real.Size}
		real.Fill(theirs.base)
		for _, v := range r.Members {
			if _, stated := s.fieldAnswers()[v]; !stated && v.Field.Func() == nil && v != r.SizeField && ours.holds(v) && theirs.holds(v) {
				copy(ours.cell(v).bytes(), theirs.cell(v).bytes())
			}
		}
	}
	return merged
}

// lookup makes c give a service that a script has asked for, where the real host finds none.
func (s *side) lookup(c *contract.Call, real cabi.Handler) cabi.Handler {
	return func(args *cabi.Args) cabi.Word {
		result := real(args)
		return framed(c, func(frame *group) {
			frame.words()[len(c.Args)] = result
			id := lists.Find(c.Args, func(v *contract.Value) bool { return v.Shape == contract.Text })
			found := frame.cell(c.Result)
			if out := c.With(contract.Output); out != nil {
				found = frame.cell(out).as(out.Elem)
			}
			if slices.ContainsFunc(c.Checks, func(check contract.Check) bool { return s.refusal(frame, check) != "" }) || found.pointer() != 0 {
				return
			}
			if r := s.service(cabi.String(frame.cell(id).pointer())); r != nil {
				l := s.caller(frame)
				table, _ := l.table(r)
				if c.Ending.IsVerdict() {
					l.succeed(frame)
				}
				found.setPointer(table)
			}
		})(args)
	}
}

// ids returns the names under which a table is looked up: those that the spec gives it, or
// else the texts that its API defines, if that has no other table and no entry point.
// An imported header holds all that it includes, so there only the texts since the last table count.
func (h *Host) ids(r *contract.Record) (ids []string) {
	constants := r.IDs
	home := h.homes[r.Struct]
	alone := home.Exports == nil && len(lists.Filter(home.Records, isTable)) == 1
	if constants == nil && (alone || r.Foreign && r.IsHostTable()) {
		for _, d := range home.Decls {
			if k, ok := d.(*spec.Const); ok && k.Value.Kind == spec.TextLiteral {
				constants = append(constants, k)
			} else if s, ok := d.(*spec.Struct); ok && s.IsTable() && !alone {
				if s == r.Struct {
					break
				}
				constants = nil
			}
		}
	}
	for _, k := range constants {
		ids = append(ids, k.Value.Text)
	}
	return ids
}

func isTable(r *contract.Record) bool { return r.Table }

// service returns the table with that id, if a script has asked for it.
func (h *Host) service(id string) *contract.Record {
	h.mu.Lock()
	defer h.mu.Unlock()
	return lists.Find(h.services, func(r *contract.Record) bool { return h.offered[r] && slices.Contains(h.ids(r), id) })
}

// Services returns the ids of those that a script has asked for.
func (h *Host) Services() (ids []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.services {
		if h.offered[r] {
			ids = append(ids, h.ids(r)...)
		}
	}
	return ids
}
