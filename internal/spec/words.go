package spec

// Each list holds a spec's word for every value of a type, in the type's order.
// An empty word stands for a value that a spec states by saying nothing.
var (
	MeaningWords   = []string{"", "bool", "ok", "status", "string", "strings", "bytes", "length", "self", "context", "size", "version", "major", "minor", "reserved", "this", "index", "extension", "buffer", "path"}
	NullWords      = []string{"", "nonnull", "nullable", "optional"}
	DirWords       = []string{"", "out", "inout"}
	LifetimeWords  = []string{"", "call", "once", "next-call", "callback", "frame", "replaced", "object", "plugin", "process"}
	ThreadWords    = []string{"", "game", "any", ""}
	NamingWords    = []string{"both", "tag", "typedef", "none"}
	SideWords      = []string{"host", "plugin"}
	ValueRoleWords = []string{"", "count", "width"}
	EntryRoleWords = []string{"", "info", "load", "unload", "create", "destroy", "start", "stop"}
)

// String returns the word that a spec uses, as do the String methods of the
// model's other enumerations. It is empty for a value that goes without saying.
func (m Meaning) String() string   { return MeaningWords[m] }
func (n Null) String() string      { return NullWords[n] }
func (d Dir) String() string       { return DirWords[d] }
func (l Lifetime) String() string  { return LifetimeWords[l] }
func (t Thread) String() string    { return ThreadWords[t] }
func (n Naming) String() string    { return NamingWords[n] }
func (s Side) String() string      { return SideWords[s] }
func (r ValueRole) String() string { return ValueRoleWords[r] }
func (r EntryRole) String() string { return EntryRoleWords[r] }
