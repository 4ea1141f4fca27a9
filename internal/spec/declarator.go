package spec

import (
	"fmt"
	"strings"
)

// String spells t as a C type name, without parameter names: "const char*",
// "void (*)(void*, int)".
func (t *Type) String() string { return declarator{}.declare(t, "") }

// Declare spells a C declaration of name, with parameter names and without the
// semicolon: "const char *name", "void (*name)(void *user, int n)".
func (t *Type) Declare(name string) string {
	return declarator{named: true, paramNames: true}.declare(t, name)
}

// InSpec spells t as a spec file does.
func (t *Type) InSpec() string { return declarator{paramNames: true, forSpec: true}.declare(t, "") }

// Declare spells a prototype: "int name(const char *key)".
func (s *Signature) Declare(name string) string {
	return (&Type{Kind: Function, Func: s}).Declare(name)
}

// Declare spells the field as a member, with its width and attributes.
func (f *Field) Declare() string {
	text := f.Type.Declare(f.Name)
	if f.Bitfield {
		text += fmt.Sprintf(" : %d", f.Bits)
	}
	if f.Packed {
		text += " __attribute__((packed))"
	}
	return text + alignAttribute(f.Align)
}

func alignAttribute(align int) string {
	if align == 0 {
		return ""
	}
	return fmt.Sprintf(" __attribute__((aligned(%d)))", align)
}

// Keyword returns "struct" or "union".
func (s *Struct) Keyword() string {
	if s.Union {
		return "union"
	}
	return "struct"
}

// declarator prints C's inside-out syntax.
type declarator struct {
	named      bool // a star leans on the name, not on the type
	paramNames bool
	forSpec    bool // untagged types are spelled as a spec refers to them
}

func (d declarator) declare(t *Type, inner string) string {
	switch t.Kind {
	case Pointer:
		return d.declare(t.Elem, d.pointer(t, inner))
	case Array:
		if t.Len < 0 {
			return d.declare(t.Elem, inner+"[]")
		}
		return d.declare(t.Elem, fmt.Sprintf("%s[%d]", inner, t.Len))
	case Function:
		text := d.declare(t.Func.Result.Type, inner+"("+d.params(t.Func)+")")
		if !strings.HasPrefix(inner, "(") { // else pointer has placed it
			text = conventionAttribute(t.Func) + text
		}
		return text
	}
	base := qualifiers(t) + d.specifier(t)
	if inner == "" || inner[0] == '[' || inner[0] == '*' && !d.named {
		return base + inner
	}
	return base + " " + inner
}

func (d declarator) pointer(t *Type, inner string) string {
	star := "*"
	if quals := qualifiers(t); d.named {
		star += quals
	} else if quals != "" {
		star += " " + strings.TrimSpace(quals)
	}
	if !d.named && inner != "" && inner[0] != '*' && inner[0] != '[' {
		star += " "
	}
	inner = strings.TrimSpace(star + inner)
	switch t.Elem.Kind {
	case Function:
		return "(" + conventionAttribute(t.Elem.Func) + inner + ")"
	case Array:
		return "(" + inner + ")"
	}
	return inner
}

func (d declarator) params(sig *Signature) string {
	var params []string
	for _, p := range sig.Params {
		name := ""
		if d.paramNames {
			name = p.Name
		}
		params = append(params, d.declare(p.Type, name))
	}
	if sig.Variadic {
		params = append(params, "...")
	}
	if len(params) == 0 {
		return "void"
	}
	return strings.Join(params, ", ")
}

func conventionAttribute(sig *Signature) string {
	if sig.Convention == "" {
		return ""
	}
	return "__attribute__((" + sig.Convention + ")) "
}

func qualifiers(t *Type) string {
	text := ""
	if t.Const {
		text = "const "
	}
	if t.Volatile {
		text += "volatile "
	}
	return text
}

func (d declarator) specifier(t *Type) string {
	switch decl := t.Decl.(type) {
	case nil:
		if t.Kind == Void {
			return "void"
		}
		return string(t.Scalar)
	case *Struct:
		switch decl.Naming {
		case TagOnly:
			return decl.Keyword() + " " + decl.Name
		case Untagged:
			if d.forSpec {
				return decl.Keyword()
			}
			var body strings.Builder
			for _, f := range decl.Fields {
				body.WriteString(f.Declare() + "; ")
			}
			return decl.Keyword() + alignAttribute(decl.Align) + " { " + body.String() + "}"
		}
	case *Enum:
		switch decl.Naming {
		case TagOnly:
			return "enum " + decl.Name
		case Untagged: // C has no way to name it again
			if !d.forSpec || decl.Name == "" {
				return string(decl.Scalar())
			}
		}
	}
	return t.Decl.Info().Name
}
