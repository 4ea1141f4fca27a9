// Package spec holds the one linked model of a C ABI, and lays it out
// at any minor for any target.
//
// A YAML spec, a frozen snapshot and a C header all become a [Spec]. Emitters
// and the diff only walk it: every name is resolved, every default is filled
// in, and offsets come from a [Target], so no two outputs can disagree.
package spec

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Pos is a place in a source file. Line and Column count from 1.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Version is a major and a minor. The zero value means "none".
type Version struct{ Major, Minor int }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// Before reports whether v is older than w.
func (v Version) Before(w Version) bool { return v.Compare(w) < 0 }

// Compare orders versions as [cmp.Compare] does.
func (v Version) Compare(w Version) int {
	return cmp.Or(cmp.Compare(v.Major, w.Major), cmp.Compare(v.Minor, w.Minor))
}

// Spec is a set of APIs that share one C namespace.
type Spec struct {
	APIs   []*API // each after those it uses or succeeds
	Output Output
}

// Output says where generated files go, as slash-separated paths below the
// output folder. An empty path turns that output off.
type Output struct {
	Languages Languages

	Include   string // C and C++ headers
	Rust      string // a crate
	CSharp    string // a project
	JSON      string // the model and its schema
	Reference string // Markdown
	Versions  string // frozen snapshots
	Module    string // import path of the output folder, for generated Go
}

// API is one header with a version history of its own.
type API struct {
	Name  string // as written before the @ of a release, such as "demo.audio"
	Title string // what people call it, such as "Demo Audio"; may be empty
	Doc   string
	Pos   Pos

	Comment string // as [Item.Comment]

	First    Version // the oldest minor of this major
	Released Version // the newest frozen minor; zero before the first freeze
	Version  Version // what the header shows: Released, or the coming minor while a "next" remains

	// Imported lists the releases that an import was given, oldest first. Nothing is
	// known of the minors before and between them.
	Imported []Version

	Header    string     // path below Output.Include
	Includes  []string   // standard headers that it brings in
	Uses      []*API     // APIs whose headers it includes
	Succeeds  *API       // the major before it, if the spec keeps both; they may share C names
	Described *Described // set if it adds meanings to the headers of another owner
	Conventions
	Go GoOutput

	Threads []NamedThread // the first is the main thread; nil for the one named game
	Targets []*Target     // those of [Targets] that the ABI supports; nil for all

	Decls   []Decl // in source order
	Waivers []Waiver
	Hinted  bool // package guess has written its hints
}

// NamedThread is a part that a thread plays.
type NamedThread struct{ Name, Doc string }

// Conventions are the names and encodings that an API's users already rely on.
// An empty macro name means the API has no such macro.
type Conventions struct {
	Prefix    string // starts generated C names and is dropped from Go names, such as "demo"
	MinorBits int    // a packed version is major<<MinorBits | minor

	MajorMacro, MinorMacro, VersionMacro string // the version that the header shows
	MajorOfMacro, MinorOfMacro           string // take a packed version apart
	HasMacro                             string // (ptr, member): does the size field cover member?
	TargetMacro                          string // defined by a plugin to target an older minor
	ExportMacro                          string // marks a plugin's entry points
}

// GoOutput names the folders of an API's Go packages. APIs may share them.
type GoOutput struct {
	Plugin string // types and the plugin's side; empty for no Go bindings
	Host   string // the host's side; empty for none
}

// Waiver accepts one lint or diff finding, for a stated reason.
type Waiver struct {
	Rule    string // rule ID
	Subject string // such as "demo_player.userid"
	Reason  string
	Pos     Pos
}

// Item is what every named part of an API has.
type Item struct {
	Name       string // empty for an untagged type, an anonymous member or an unnamed bitfield
	Doc        string
	Since      Version // "next" is resolved to the coming minor; zero in a header that has no version
	Deprecated string  // what to use instead; empty if not deprecated
	Pos        Pos
	Comment    string // the YAML comment that follows an unquoted text of its entry, if any
	Hint       Hint
	Foreign    bool // a header that the API describes declares it
}

// Hint is what package guess takes an item for. No file stores it, and it
// softens a finding only where the rest of a change agrees with it.
type Hint int

// The hints.
const (
	NoHint      Hint = iota
	VersionHint      // a constant or macro that states the version of a header or a build
	SettingHint      // a macro that is meant for the C library: a feature test, or a printf format
	KeyHint          // a string that the other side looks something up by
	TallyHint        // a constant or enumerator that counts or ends a list of others
	MaskHint         // a constant or enumerator that holds every flag of a family
	SpareHint        // a member or enumerator that may only keep its place free
	StampHint        // a member that states its struct's version
	HeaderHint       // a first member that several structs begin with
)

// Info returns the item itself, for the types that embed it.
func (i *Item) Info() *Item { return i }

// Decl is a top-level declaration: a *[Const], *[Enum], *[Struct], *[Alias],
// *[Export], *[Variable], *[Snippet] or *[Unsupported].
type Decl interface {
	Info() *Item
	isDecl()
}

// Const is a preprocessor constant.
type Const struct {
	Item
	Value   Literal
	Written string // the body of its macro, if a header was read
}

// Literal is the value of a constant.
type Literal struct {
	Kind  LiteralKind
	Int   int64 // the bits of a uint64 if Type is unsigned
	Float float64
	Text  string
	Type  Scalar // the C type of a number
	C     string // a number as the author spelled it, such as "(1u << 20)"
}

// LiteralKind says which field of a [Literal] holds its value.
type LiteralKind int

// The kinds of literal.
const (
	IntLiteral LiteralKind = iota
	FloatLiteral
	TextLiteral
)

// Naming says how C code spells a struct, union or enum.
type Naming int

// The ways to spell a type.
const (
	TagAndTypedef Naming = iota // typedef struct x {...} x;
	TagOnly                     // struct x {...};
	TypedefOnly                 // typedef struct {...} x;
	Untagged                    // no name in C; an enum's Name then serves only the spec, Go and the docs
)

// Enum is a C enumeration.
type Enum struct {
	Item
	Naming   Naming
	Base     Scalar // the integer type that a header fixes for it, if any
	Flags    bool   // the values are bits to combine
	Values   []*EnumValue
	Outcomes *Outcomes // set if functions report success and failure with it
}

// EnumValue is one enumerator.
type EnumValue struct {
	Item
	Value int64
	Role  ValueRole
}

// ValueRole sets apart enumerators that are not values to pass.
type ValueRole int

// The roles of an enumerator.
const (
	UsableValue ValueRole = iota
	CountValue            // one past the last usable value; it moves when one is added
	WidthValue            // only pins the enum's size
)

// Outcomes names the values of a result enum that generated code returns or
// tests for. Only OK and Refused are always set.
type Outcomes struct {
	OK          *EnumValue
	Refused     *EnumValue // bad argument or dead handle
	WrongThread *EnumValue
	Unavailable *EnumValue
	Short       *EnumValue // an output buffer is too small
	Failed      *EnumValue // stands for a Go error that is none of the enum's values
}

// Struct is a struct, a union, or an opaque type. A struct whose members are
// functions is a table.
type Struct struct {
	Item
	Naming   Naming
	Union    bool
	Opaque   bool // declared, never defined
	Outside  bool // not the project's: only its name, size and alignment mean anything, and no API lists it
	Assumed  bool // it is Outside, and its size and alignment are made up
	Grows    bool // later minors may append to it
	MinSize  int  // smallest size field that a reader accepts; 0 means its size when it was added
	Pack     int  // #pragma pack in force, which also caps a field's Align; 0 for natural alignment
	Align    int  // alignment raised by an attribute; 0 for none
	Provider Side // who fills in a table
	Fields   []*Field
	CPPName  string // of its C++ struct, if the spec gives one; no part of the ABI

	Extends    string      // of an extension: the struct that holds its lookup, or the export that is one
	IDs        []*Const    // the texts by which an extension is looked up
	Conditions []Condition // of a variant: what the header that is its first member must all meet

	// Revision is a hint: the highest number that the header offers for this
	// struct's own version member, or 0 if it has none just for that.
	Revision int64
}

// Condition holds if a field of a header has the value of one of the cases.
type Condition struct {
	Field string
	Cases []Case
}

// Case is a value, with the constant or enumerator that it was given as, if any.
type Case struct {
	Name  string
	Int   int64
	Since Version // that name's, if it belongs to the same API
}

func (c Case) String() string { return cmp.Or(c.Name, strconv.FormatInt(c.Int, 10)) }

// Side is one party to the ABI.
type Side int

// The parties.
const (
	HostSide Side = iota
	PluginSide
)

// Field is a member of a struct or union. A table's function is a field whose
// type is a pointer to a function: see [Field.Func].
type Field struct {
	Item
	Value
	Bitfield bool
	Bits     int
	Packed   bool         // has the packed attribute, or its struct has
	Align    int          // alignment raised by an attribute; 0 for none
	When     []*EnumValue // in a tagged union, the tags that select this member
	Replaces *Field       // the reserved field that stood in its place before Since
	Role     EntryRole    // of a table's function

	// These shape the C++ struct, and are no part of the ABI.
	CPPPlace int // from 1, among the fields that come first; 0 for the rest
	CPPName  string
}

// Func returns the signature of a table's function, or nil for a field of any
// other type, a named callback included.
func (f *Field) Func() *Signature {
	if f.Type.Kind == Pointer && f.Type.Elem.Kind == Function {
		return f.Type.Elem.Func
	}
	return nil
}

// Alias is a typedef. A callback is an alias of a pointer to a function.
type Alias struct {
	Item
	Type   *Type
	Handle bool // an integer that names a registration; 0 means refused
}

// Export is a function with a symbol of its own: an entry point that plugins
// define or, in an imported header, any declared function.
type Export struct {
	Item
	Func        *Signature
	Role        EntryRole
	Required    bool   // a library that lacks it is no plugin
	Attribute   string // a macro that stands before its prototype, such as one that exports it
	Prototype   bool   // the header declares it
	PointerType string // name of the typedef for a pointer to it, if any
	SymbolMacro string // name of the macro that holds its name as a string, if any
}

// EntryRole is the part that an export or a table's function plays in the life of a
// plugin, or of an object.
type EntryRole int

// The roles.
const (
	NoEntry      EntryRole = iota
	InfoEntry              // returns the struct that states the version the plugin needs
	LoadEntry              // is called first, often with the host's table
	UnloadEntry            // is called last
	CreateEntry            // makes an object
	DestroyEntry           // ends the object that it takes as This
	StartEntry             // brings that object to its next stage
	StopEntry              // undoes the start that is declared before it
)

// Variable is an extern object.
type Variable struct {
	Item
	Type  *Type
	Entry bool // it is the table through which a host reaches a plugin
}

// Snippet is C by nature, such as an inline function or a function-like macro,
// and is kept as text.
type Snippet struct {
	Item
	C string

	// Expanded is C with the macros in its body replaced, if a header was read and that differs.
	Expanded string

	// Hidden holds the #define lines of the macros that it used and that were later undefined or redefined.
	Hidden string

	// Declares is set for a macro that was expanded within a declaration that the model holds.
	Declares bool
}

// Unsupported stands for a declaration that the model cannot represent. Its
// tokens let a diff tell whether it changed.
type Unsupported struct {
	Item
	Reason string
	Tokens string
}

func (*Const) isDecl()       {}
func (*Enum) isDecl()        {}
func (*Struct) isDecl()      {}
func (*Alias) isDecl()       {}
func (*Export) isDecl()      {}
func (*Variable) isDecl()    {}
func (*Snippet) isDecl()     {}
func (*Unsupported) isDecl() {}

// Next returns the minor after v.
func (v Version) Next() Version { return Version{v.Major, v.Minor + 1} }

// Previous returns the minor before v.
func (v Version) Previous() Version { return Version{v.Major, v.Minor - 1} }

// ParseVersion reads "MAJOR.MINOR", each from 0 to 65535.
func ParseVersion(text string) (Version, error) {
	majorText, minorText, _ := strings.Cut(text, ".")
	major, _ := strconv.ParseUint(majorText, 10, 16)
	minor, _ := strconv.ParseUint(minorText, 10, 16)
	if v := (Version{int(major), int(minor)}); v.String() == text {
		return v, nil
	}
	return Version{}, fmt.Errorf("%q is not a version such as 1.4", text)
}

// Label names an item in a message.
func (i *Item) Label() string {
	if i.Name == "" {
		return "an unnamed member"
	}
	return i.Name
}
