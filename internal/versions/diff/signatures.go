package diff

import (
	"cmp"
	"fmt"
	"slices"

	"abikit/internal/spec"
)

func (c *comparison) compareSignatures(a, b *spec.Signature) mismatch {
	switch before, after := c.convention(a), c.convention(b); {
	case before != after:
		return mismatch{conventionChanged, fmt.Sprintf("the calling convention went from %s to %s",
			cmp.Or(before, "the default"), cmp.Or(after, "the default"))}
	case a.Variadic != b.Variadic || len(a.Params) != len(b.Params):
		return mismatch{signatureChanged, fmt.Sprintf("took %s, and now takes %s", parameters(a), parameters(b))}
	}
	worst := c.comparePassed("the result", a.Result.Type, b.Result.Type)
	for i, p := range a.Params {
		if m := c.comparePassed("", decayed(p.Type), decayed(b.Params[i].Type)); m.verdict() > worst.verdict() {
			worst = mismatch{m.rule, parameterName(a, i) + m.why}
		}
	}
	return worst.or(swappedParameters(a, b)).or(changedBound(a, b))
}

// changedBound finds an array parameter with another length, which one side may overrun.
func changedBound(a, b *spec.Signature) mismatch {
	for i, p := range a.Params {
		switch was, is := p.Bound, b.Params[i].Bound; {
		case was == is || was == 0 || is == 0:
		case was > 0 && is > 0:
			return mismatch{cannotJudge, fmt.Sprintf("%s is an array whose length went from %d to %d", parameterName(a, i), was, is)}
		default:
			return mismatch{cannotJudge, parameterName(a, i) + " is an array whose length is worked out another way"}
		}
	}
	return identical
}

// comparePassed compares an argument or a result, whose own qualifiers are no
// part of a function's type.
func (c *comparison) comparePassed(what string, a, b *spec.Type) mismatch {
	m, _ := c.compareUnqualified(a, b)
	if m.rule == typeRespelled && passing(c.old.layout, a) != passing(c.new.layout, b) {
		m = mismatch{signatureChanged, m.why + ", which travels in other registers"}
	}
	if m.rule == typeChanged {
		m.rule = signatureChanged
	}
	if m.rule != nil {
		m.why = what + ": " + m.why
	}
	return m
}

// convention returns "" for a convention that is the target's own, or that it ignores.
func (c *comparison) convention(sig *spec.Signature) string {
	own := "sysv_abi"
	if c.target.Windows() {
		own = "ms_abi"
	}
	switch sig.Convention {
	case own, "cdecl", "stdcall", "fastcall", "thiscall":
		return ""
	case "ms_abi", "sysv_abi":
		if c.target == spec.LinuxARM64 {
			return ""
		}
	}
	return sig.Convention
}

// decayed returns the pointer that an array or function parameter really is.
func decayed(t *spec.Type) *spec.Type {
	switch u, q := resolve(t, func(string) bool { return false }); u.Kind {
	case spec.Array:
		elem := *u.Elem
		elem.Const, elem.Volatile = elem.Const || q.isConst, elem.Volatile || q.isVolatile
		if alias, ok := t.Decl.(*spec.Alias); ok && alias.Type.Underlying().Len > 0 {
			return t // its length is part of the typedef's meaning
		}
		return &spec.Type{Kind: spec.Pointer, Elem: &elem}
	case spec.Function:
		return &spec.Type{Kind: spec.Pointer, Elem: t}
	}
	return t
}

func parameters(sig *spec.Signature) string {
	bare := spec.Signature{Params: sig.Params, Variadic: sig.Variadic, Result: spec.Value{Type: &spec.Type{}}}
	return bare.Declare("")[len("void "):]
}

func parameterName(sig *spec.Signature, i int) string {
	if name := sig.Params[i].Name; name != "" {
		return fmt.Sprintf("parameter %d (%s)", i+1, name)
	}
	return fmt.Sprintf("parameter %d", i+1)
}

// swappedParameters finds the one thing that parameter names can prove: two
// of them have traded places, though the types still agree.
func swappedParameters(a, b *spec.Signature) mismatch {
	for i, p := range a.Params {
		if p.Name == "" || b.Params[i].Name == "" || p.Name == b.Params[i].Name {
			continue
		}
		j := slices.IndexFunc(b.Params, func(q *spec.Param) bool { return q.Name == p.Name })
		if j > i && a.Params[j].Name == b.Params[i].Name {
			return mismatch{signatureChanged, fmt.Sprintf("parameters %s and %s have traded places", p.Name, a.Params[j].Name)}
		}
	}
	return identical
}
