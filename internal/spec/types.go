package spec

import (
	"cmp"
	"slices"
	"strings"
)

// Type is a C type.
type Type struct {
	Kind            Kind
	Const, Volatile bool
	Scalar          Scalar     // Basic
	Decl            Decl       // Named: an *Enum, *Struct, *Alias or *Unsupported; an Untagged struct is defined in place
	Elem            *Type      // Pointer, Array
	Len             int        // Array; -1 for a flexible one
	Func            *Signature // Function
}

// Kind is the outermost shape of a [Type].
type Kind uint8

// The kinds of type.
const (
	Void Kind = iota
	Basic
	Named
	Pointer
	Array
	Function
)

// Scalar is an arithmetic type of C or of its standard headers, in its usual
// spelling: "int", "unsigned long", "uint32_t", "size_t", "bool", "double".
type Scalar string

// ScalarKeywords are the words that C combines into the name of a scalar.
var ScalarKeywords = []string{"signed", "unsigned", "short", "long", "char", "int", "double", "__int128"}

// ScalarNamed returns the usual spelling of words such as "long unsigned int".
// If C has no such type, the result is not [Scalar.Known].
func ScalarNamed(words []string) Scalar {
	words = slices.Clone(words)
	slices.SortStableFunc(words, func(a, b string) int { return slices.Index(ScalarKeywords, a) - slices.Index(ScalarKeywords, b) })
	name := strings.Join(words, " ")
	switch {
	case name == "_Bool":
		name = "bool"
	case name == "signed" || name == "unsigned":
		name += " int"
	case strings.HasSuffix(name, "short int") || strings.HasSuffix(name, "long int"):
		name = strings.TrimSuffix(name, " int")
	}
	if rest, ok := strings.CutPrefix(name, "signed "); ok && slices.Contains([]string{"short", "int", "long", "long long", "__int128"}, rest) {
		name = rest
	}
	return Scalar(name)
}

// Underlying returns t with its outermost aliases resolved.
func (t *Type) Underlying() *Type {
	for t.Kind == Named {
		alias, ok := t.Decl.(*Alias)
		if !ok {
			break
		}
		t = alias.Type
	}
	return t
}

// Signature is a function's type and its contract.
type Signature struct {
	Params     []*Param // a table's self parameter included
	Result     Value
	Variadic   bool
	Convention string // a calling convention attribute such as "ms_abi"; empty for the target's own

	Thread      Thread
	ThreadName  string  // which of the API's Threads that is; empty for game and any
	Needs       string  // names the optional Go interface that implements it, such as "engine"
	AfterUnload bool    // still works with the handle of an unloaded plugin
	Refused     Refusal // answer to a bad argument or a dead handle
	WrongThread Refusal // answer off the main thread
	Unavailable Refusal // answer when nothing supplies Needs
	CPPThrown   *int64  // a callback's answer if a C++ lambda throws, or nil; no part of the ABI
}

// Thread says where a function may be called.
type Thread int

// The thread rules.
const (
	ThreadUnstated Thread = iota
	MainThread            // the thread that made the host: the first of the API's Threads, or else "game"
	AnyThread
	OtherThread // one that the host has marked as another of the API's Threads
)

// ThreadWord returns the spec's word for s's thread rule, or "" if it has none.
func (s *Signature) ThreadWord() string { return cmp.Or(s.ThreadName, s.Thread.String()) }

// Refusal is what a call returns when it does nothing. The zero value is 0 or
// NULL, or "" for a string that is never NULL.
type Refusal struct {
	Int      int64
	Name     *EnumValue // the enumerator that Int stands for, if any
	Param    *Param     // the call returns this argument instead
	Computed bool       // the host works the answer out at run time
}

// Param is a function's parameter.
type Param struct {
	Name string // may be empty in an imported header
	Pos  Pos
	Value

	// Bound is the length of a header's array parameter, which its type does not keep, or 0.
	// One that is no constant has a negative number, which is equal for equal expressions.
	Bound int
}

// Value is a C type with what it means, as a parameter, result or field has it.
// An imported header states the type alone.
type Value struct {
	Type     *Type
	Enum     *Enum // the enum that an integer carries; also set if Type names it
	Meaning  Meaning
	Null     Null
	Dir      Dir
	Lifetime Lifetime
	Reach    Reach // a hint, for a pointer to a struct that has no Len, Stride or Count
	Zeroed   bool  // a failed call sets this Out value to zero instead of leaving it alone
	Kept     bool  // a refused call leaves this buffer's InOut length alone instead of setting it to zero
	Releases bool  // a successful call ends the registration that this handle or callback names

	// Len names the sibling that counts a pointer's elements. If that sibling is
	// an InOut pointer, the two follow the size handshake. A union's member may
	// name a field of the enclosing struct.
	Len    string
	Stride string // the sibling that holds the distance between elements, in bytes
	Tag    string // the sibling that selects a union's member
	Count  int    // a pointer's fixed number of elements, or the capacity that callers give an Out buffer
	Max    int    // a larger Len is refused; 0 for no limit

	Product    Product // the number of elements, where that is more than one sibling says
	Each       Product // that of every buffer in an array of buffers, to which Dir then applies
	Terminated bool    // an array of pointers that ends with NULL
	To         *Choice // what an untyped pointer may point to

	Example *Literal // a sound argument, for a tool that must make one up; like a doc, no part of the ABI

	KeyedBy string // the sibling that holds an Extension's id

	// These are for [Scope.Member].
	CountedBy string // the field or function that gives the number of things which an Index picks from
	TakenFrom string // the field whose value an argument is
	FreedBy   string // the function that the receiver gives it to, or LibcFree
}

// Choice lists the types that one pointer may lead to. A pointer to char among them is text.
type Choice struct{ Types []*Type }

// String spells c, which may be nil, as a spec does.
func (c *Choice) String() string {
	if c == nil {
		return ""
	}
	names := make([]string, len(c.Types))
	for i, t := range c.Types {
		if names[i] = t.InSpec(); t.Kind == Pointer {
			names[i] = String.String()
		}
	}
	return strings.Join(names, "|")
}

// Counted reports whether v says that it has elements, and how many.
func (v *Value) Counted() bool { return v.Len != "" || v.Count > 0 || v.Product != "" || v.Terminated }

// Reach is what package guess takes a pointer to lead to.
type Reach uint8

// The reaches.
const (
	ReachOne      Reach = iota
	ReachMany           // an array
	ReachMeasured       // one or more, whose size travels beside the pointer
)

// Meaning is what a value stands for, beyond its C type.
type Meaning uint8

// The meanings, each with its word in a spec.
const (
	Plain     Meaning = iota
	Bool              // bool: true if not 0; with Out, behind a pointer
	OK                // ok: a result, 1 for done and 0 for failed
	Status            // status: a result, 0 for done and anything else for failed
	String            // string: NUL-terminated text; const char*, char* if Out, or a char array
	Strings           // strings: Len strings, as const char* const*
	Bytes             // bytes: Len bytes; const void*, or void* if Out
	Length            // length: a result, the full length of what the Out buffer was too short or long enough for
	Self              // self: the handle of the calling plugin
	Context           // context: the void* handed back to the callback beside it
	Size              // size: the field that holds the writer's sizeof
	Packed            // version: a major and a minor in one integer
	Major             // major
	Minor             // minor
	Reserved          // reserved: padding or a spare slot, always zero
	This              // this: the object that a function is reached through; as a field, what the table's functions take for it
	Index             // index: picks one of a list, from 0
	Extension         // extension: points to whichever extension has the id in KeyedBy
	Buffer            // buffer: memory whose length the call does not state
	Path              // path: the library's file, as text for the load entry point
)

// Null says whether a pointer may be NULL.
type Null uint8

// The NULL rules. A pointer with a Len of 0 may always be NULL.
const (
	NullUnstated Null = iota // not a pointer, or from an imported header
	NotNull                  // a spec's default
	Nullable                 // nullable
	NullIsEmpty              // optional: a string for which NULL and "" mean the same
)

// Dir says who writes through a pointer.
type Dir uint8

// The directions.
const (
	In Dir = iota
	Out
	InOut
)

// Lifetime is how long the receiver may use a pointer or a callback, shortest
// first.
type Lifetime uint8

// The lifetimes, each with its word in a spec.
const (
	LifetimeUnstated Lifetime = iota // for a parameter or field, the same as ForCall
	ForCall                          // call: until this call returns
	UntilCalled                      // once: a callback that runs at most once
	UntilNextCall                    // next-call: until the same function is called again
	ForCallback                      // callback: until the running callback returns
	ForFrame                         // frame
	UntilReplaced                    // replaced: ForObject, or until the function is called on it again with the same Index
	ForObject                        // object: until the object that the call creates, or else its This, is destroyed
	ForPlugin                        // plugin: until it is released or its plugin unloads
	ForProcess                       // process
)

// PointerTo returns the type of a pointer to t.
func PointerTo(t *Type) *Type { return &Type{Kind: Pointer, Elem: t} }
