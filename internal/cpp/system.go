package cpp

import (
	"slices"

	"abikit/internal/csystem"
	"abikit/internal/spec"
)

const systemName = "<system>"

// systemMacros are the few macros of compilers and system headers that shape a
// declaration. The rest are left in the text as names, and package csystem
// gives their values, so that most headers are the same tokens on every target.
const systemMacros = `
#define __cdecl
#define __stdcall
#define __fastcall
#define __thiscall
#define __BEGIN_DECLS
#define __END_DECLS
#define __THROW
#define __bitwise
#define __aligned_u64 __u64 __attribute__((aligned(8)))
#define __builtin_va_list va_list
#define __gnuc_va_list va_list
#define __SIZE_TYPE__ size_t
#define __PTRDIFF_TYPE__ ptrdiff_t
#define __WCHAR_TYPE__ wchar_t
#define __INTPTR_TYPE__ intptr_t
#define __UINTPTR_TYPE__ uintptr_t
#define INT8_C(n) n
#define UINT8_C(n) n
#define INT16_C(n) n
#define UINT16_C(n) n
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define INT64_C(n) n##LL
#define UINT64_C(n) n##ULL
#define INTMAX_C(n) n##LL
#define UINTMAX_C(n) n##ULL
#define WINAPI
#define WINAPIV
#define APIENTRY
#define APIPRIVATE
#define PASCAL
#define CDECL
#define NTAPI
#define WSAAPI
#define STDAPICALLTYPE
#define STDAPIVCALLTYPE
#define STDMETHODVCALLTYPE
#define CALLBACK
#define STDMETHODCALLTYPE
#define CONST const
#define VOID void
`

// question is something that a run asked of the system or told it, with the answer.
type question struct {
	kind     questionKind
	name     string
	presence csystem.Presence
	macro    csystem.Macro
}

type questionKind int

const (
	aboutMacro questionKind = iota
	aboutHeader
	including
	narrowing
)

func (q question) answered(by *csystem.Scope) question {
	switch q.kind {
	case aboutMacro:
		q.macro = by.Macro(q.name)
	case including:
		by.Include(q.name)
		fallthrough
	case aboutHeader:
		q.presence = by.Has(q.name)
	case narrowing:
		by.Narrow()
	}
	return q
}

func (p *preprocessor) ask(q question) question {
	if q.kind != aboutMacro && q.kind != aboutHeader {
		clear(p.answers)
	}
	q = q.answered(&p.system)
	p.unit.questions = append(p.unit.questions, q)
	return q
}

func (p *preprocessor) askMacro(name string) csystem.Macro {
	m, ok := p.answers[name]
	if !ok {
		m = p.ask(question{name: name}).macro
		p.answers[name] = m
	}
	return m
}

// Serves reports whether u is also the result for another target, because that
// gives the same answer to all that was asked.
func (u *Unit) Serves(target *spec.Target) bool {
	scope := csystem.Scope{Target: target}
	return !slices.ContainsFunc(u.questions, func(q question) bool { return q.answered(&scope) != q })
}
