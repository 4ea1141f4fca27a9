package cheader

import (
	"slices"

	"abikit/internal/clex"
	"abikit/internal/cpp"
	"abikit/internal/spec"
)

// Open prepares the headers at paths to be read as one translation unit.
func Open(paths []string, opts Options) *Headers { return newHeaders(paths, opts, assuming) }

// Assumed is what a reading takes for granted. Two sides that are read under
// the same can be compared.
type Assumed struct {
	Macros cpp.Assumptions
	Sizes  int // below SizeSets: which sizes and values the names that nothing declares have
}

// SizeSets counts the choices for [Assumed.Sizes].
const SizeSets = len(assumedUnits)

// Reading is what headers declare for one target, and what was left out of that.
type Reading struct {
	Spec     *spec.Spec
	Tokens   int      // how many were parsed
	Assumed  []string // the types and constants whose size or value was assumed
	Resting  uint64   // equal for two readings if nothing differs in the declarations that rest on those
	Refusals []Remark // where the target's compiler would stop
	Ignored  []Remark // what has no bearing on the ABI, such as an empty macro

	Skipped []Branch
	Entered []clex.Offset // the At of the branches that were not skipped

	program *program
}

// Remark is a piece of a header.
type Remark struct {
	Text string
	At   clex.Offset
}

// Branch is a skipped branch, with what tells whether another side has the same.
type Branch struct {
	*cpp.Branch
	Own, Placed cpp.Signature
}

// Read returns a reading for each target. Readings that cannot differ share one
// *spec.Spec, also with those of the first call.
func (h *Headers) Read(assumed Assumed, targets ...*spec.Target) ([]*Reading, error) {
	units, parses, err := h.read(assumed, targets)
	if err != nil {
		return nil, err
	}
	readings := make([]*Reading, len(targets))
	for i, unit := range units {
		r := &Reading{Spec: parses[i].spec, Tokens: len(unit.Tokens), Assumed: parses[i].assumed, Resting: parses[i].restingSum(targets[i]), Ignored: slices.Clone(parses[i].ignored), Entered: unit.Entered, program: parses[i].program}
		for _, gap := range unit.Gaps {
			if remark := (Remark{printable(gap.Directive), gap.At}); gap.Kind == cpp.Refusal {
				r.Refusals = append(r.Refusals, remark)
			} else if gap.Kind == cpp.Harmless {
				r.Ignored = append(r.Ignored, remark)
			}
		}
		for _, m := range unit.Macros {
			if isEmpty(m) {
				r.Ignored = append(r.Ignored, Remark{"#define " + m.Name.Text, m.Start})
			}
		}
		own, placed := h.files.Signatures(unit)
		for j, b := range unit.Skipped {
			r.Skipped = append(r.Skipped, Branch{b, own[j], placed[j]})
		}
		readings[i] = r
	}
	return readings, nil
}

// Isolated reports whether an unchanged branch has nothing to do with any change.
func (h *Headers) Isolated(b Branch) bool { return h.files.Isolated(b.Branch) }

// Pos returns the file, line and column of a place in a reading.
func (h *Headers) Pos(at clex.Offset) spec.Pos { return h.files.Pos(at) }
