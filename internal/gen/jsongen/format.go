package jsongen

import "encoding/json"

// format is raised when a key changes its meaning or goes. New keys and words do not raise it.
const format = 1

// The types below are the format. Their doc tags become the schema's descriptions, and
// what is false, zero or empty is left out wherever the tag says omitzero.

type document struct {
	Comment string `json:"$comment" doc:"Marks the file as generated."`
	Schema  string `json:"$schema" doc:"The schema, which lies beside the file."`
	Format  int    `json:"format" doc:"The version of this format. New keys and words do not raise it."`

	API      string   `json:"api" doc:"The API's name. Names in this file refer to its declarations, or to those of the APIs that it uses."`
	Title    string   `json:"title,omitzero" doc:"What people call it."`
	Doc      string   `json:"doc,omitzero" doc:"Its introduction."`
	Header   string   `json:"header" doc:"Its C header, below the include folder."`
	Prefix   string   `json:"prefix,omitzero" doc:"What its C names start with."`
	Uses     []string `json:"uses,omitzero" doc:"The APIs whose types it uses. Each has a file of its own."`
	Succeeds string   `json:"succeeds,omitzero" doc:"The major before it, whose C names it may reuse."`

	Version   version   `json:"version" doc:"The minor that the file describes."`
	Released  version   `json:"released,omitzero" doc:"The newest frozen minor."`
	Minors    []version `json:"minors" doc:"The known minors, oldest first."`
	MinorBits int       `json:"minor_bits" doc:"A packed version is major << minor_bits | minor."`
	Targets   []string  `json:"targets" doc:"The platforms that it supports, which key each layout."`
	Threads   []thread  `json:"threads" doc:"The parts that threads play. The first is the thread that made the host."`

	Constants []constant `json:"constants,omitzero" doc:"Its preprocessor constants."`
	Enums     []enum     `json:"enums,omitzero" doc:"Its enumerations."`
	Aliases   []alias    `json:"aliases,omitzero" doc:"Its typedefs, callbacks among them."`
	Records   []record   `json:"records,omitzero" doc:"Its structs, unions, tables and opaque types."`
	Exports   []*call    `json:"exports,omitzero" doc:"Its functions that have a symbol."`
	Variables []alias    `json:"variables,omitzero" doc:"Its objects that have a symbol."`
	Verbatim  []verbatim `json:"verbatim,omitzero" doc:"What exists only as C text."`
	Objects   []object   `json:"objects,omitzero" doc:"What functions create, or take as this."`
	Loading   loading    `json:"loading,omitzero" doc:"How a host starts a plugin."`
}

// version is MAJOR.MINOR.
type version string

type item struct {
	Name       string  `json:"name" doc:"Its name in C. An unnamed member or argument is # and its index, and an untagged struct has its holder's dotted path."`
	Doc        string  `json:"doc,omitzero" doc:"The spec's text about it."`
	Since      version `json:"since,omitzero" doc:"The minor that added it."`
	Deprecated string  `json:"deprecated,omitzero" doc:"What to use instead."`
}

type thread struct {
	Name string `json:"name" doc:"As a function's thread has it."`
	Doc  string `json:"doc,omitzero" doc:"The spec's text about it."`
}

type literal struct {
	C      string      `json:"c" doc:"Its C spelling."`
	Type   string      `json:"type,omitzero" doc:"The C type of a number."`
	Number json.Number `json:"number,omitzero" doc:"Its value, if that is a finite number. It may need all 64 bits."`
	Text   *string     `json:"text,omitzero" doc:"Its value, if that is text."`
}

type constant struct {
	item
	literal
}

type enum struct {
	item
	Naming   namingWord        `json:"naming" doc:"Whether C has its tag, a typedef, both or none."`
	Type     string            `json:"type" doc:"The integer type that holds it."`
	Flags    bool              `json:"flags,omitzero" doc:"Its values are bits to combine."`
	Values   []enumerator      `json:"values" doc:"Its enumerators."`
	Outcomes map[string]string `json:"outcomes,omitzero" doc:"For a result type, the enumerator for each of ok, refused, wrong_thread, unavailable, short and failed that it has."`
}

type enumerator struct {
	item
	Value int64         `json:"value" doc:"Its number."`
	Role  valueRoleWord `json:"role,omitzero" doc:"Set if it is no value to pass."`
}

type alias struct {
	item
	Type   *cType `json:"type" doc:"What it stands for, or a variable's type."`
	Handle bool   `json:"handle,omitzero" doc:"It is an integer that names a registration, or 0."`
	Call   *call  `json:"call,omitzero" doc:"What a callback promises."`
}

type verbatim struct {
	item
	C string `json:"c" doc:"The text."`
}

type cType struct {
	Kind     kindWord `json:"kind" doc:"Its outermost shape."`
	C        string   `json:"c" doc:"Its C spelling."`
	Const    bool     `json:"const,omitzero" doc:"It is const."`
	Volatile bool     `json:"volatile,omitzero" doc:"It is volatile."`
	Name     string   `json:"name,omitzero" doc:"Of a scalar, a record, an enum, an alias or a verbatim type."`
	Of       *cType   `json:"of,omitzero" doc:"What a pointer points to, an array holds or a function returns."`
	Length   *int     `json:"length,omitzero" doc:"Of an array, unless it is flexible."`
	Params   []*cType `json:"params,omitzero" doc:"Of a function."`
	Variadic bool     `json:"variadic,omitzero" doc:"A function takes more arguments than that."`
}

type record struct {
	item
	Naming   namingWord `json:"naming" doc:"Whether C has its tag, a typedef, both or none."`
	Union    bool       `json:"union,omitzero" doc:"It is a union."`
	Opaque   bool       `json:"opaque,omitzero" doc:"It is declared and never defined."`
	Provider sideWord   `json:"provider,omitzero" doc:"Set for a table: the side that fills it in."`
	Grows    bool       `json:"grows,omitzero" doc:"The other side's may be shorter or longer."`
	Pack     int        `json:"pack,omitzero" doc:"The #pragma pack in force."`
	Align    int        `json:"align,omitzero" doc:"The alignment that an attribute raises it to."`

	Members   []*value          `json:"members,omitzero" doc:"In order. At an older minor it has those whose since is no later."`
	Layouts   map[string]layout `json:"layouts,omitzero" doc:"By target. Missing if its size is unknown."`
	SizeField string            `json:"size_field,omitzero" doc:"The member that holds the writer's size."`
	Version   versionIn         `json:"version,omitzero" doc:"The members that state a version."`
	Checked   bool              `json:"checked,omitzero" doc:"A reader checks the size against min_size, and then each member that the size covers."`

	Extends    string      `json:"extends,omitzero" doc:"Of an extension: the record that holds its lookup, or the export that is one."`
	IDs        []string    `json:"ids,omitzero" doc:"The constants whose text looks an extension up."`
	Variants   []string    `json:"variants,omitzero" doc:"Of a header: the records that begin with it."`
	Conditions []condition `json:"conditions,omitzero" doc:"Of a variant: all that its first member, the header, meets."`
}

type condition struct {
	Field string  `json:"field" doc:"A member of the header."`
	OneOf []int64 `json:"one_of" doc:"The values that it may have."`
}

type layout struct {
	Size    int         `json:"size" doc:"In bytes, at the newest minor."`
	Align   int         `json:"align" doc:"In bytes."`
	MinSize int         `json:"min_size" doc:"The least size that a reader accepts."`
	Sizes   []minorSize `json:"sizes" doc:"Its size from each minor that added to it until the next such."`
}

type minorSize struct {
	Since version `json:"since" doc:"The minor."`
	Size  int     `json:"size" doc:"In bytes."`
}

type place struct {
	Offset     int `json:"offset" doc:"In bytes, at every minor that has the member."`
	Size       int `json:"size" doc:"In bytes. Of a bitfield, those that hold its bits."`
	Bit        int `json:"bit,omitzero" doc:"A bitfield's first bit in the byte at offset."`
	SizeNeeded int `json:"size_needed,omitzero" doc:"A record whose size field says less lacks the member, or a sibling that goes with it."`
}

type versionIn struct {
	In     string `json:"in,omitzero" doc:"The member that holds the others, if they are nested."`
	Packed string `json:"packed,omitzero" doc:"The value that holds major and minor."`
	Major  string `json:"major,omitzero" doc:"The value that holds the major."`
	Minor  string `json:"minor,omitzero" doc:"The value that holds the minor."`
}

type value struct {
	item
	Type    *cType      `json:"type" doc:"Its C type."`
	Shape   shapeWord   `json:"shape" doc:"What it carries."`
	Role    roleWord    `json:"role" doc:"The part that it plays."`
	Meaning meaningWord `json:"meaning,omitzero" doc:"The spec's word for it."`
	Enum    string      `json:"enum,omitzero" doc:"The enum that an integer carries."`
	Null    nullWord    `json:"null,omitzero" doc:"Whether a pointer may be NULL."`
	Dir     dirWord     `json:"dir,omitzero" doc:"Set if the callee writes through a pointer."`
	Lasts   lastsWord   `json:"lasts,omitzero" doc:"How long the other side may use what it points to."`
	Checks  []ruleWord  `json:"checks,omitzero" doc:"What its receiver requires of it, in order."`
	Example *literal    `json:"example,omitzero" doc:"A sound argument."`

	Elem       *value   `json:"elem,omitzero" doc:"What it points to or holds."`
	Call       *call    `json:"call,omitzero" doc:"What a function promises, unless its type is an alias that says so."`
	Choices    []*value `json:"choices,omitzero" doc:"What a choice may point to."`
	Extensions []string `json:"extensions,omitzero" doc:"The records that an extension may point to."`
	Object     string   `json:"object,omitzero" doc:"The object whose address it is."`

	Length   string  `json:"length,omitzero" doc:"The sibling that counts its elements."`
	Stride   string  `json:"stride,omitzero" doc:"The sibling that holds the bytes from one element to the next."`
	Selector string  `json:"selector,omitzero" doc:"The sibling that picks a union's member."`
	Context  string  `json:"context,omitzero" doc:"The sibling that a function is called with."`
	ID       string  `json:"id,omitzero" doc:"The sibling that holds an extension's id."`
	Count    int     `json:"count,omitzero" doc:"A fixed number of elements, or the capacity that callers give an output."`
	Max      int     `json:"max,omitzero" doc:"More elements are refused."`
	Extent   *extent `json:"extent,omitzero" doc:"The number of a span's elements."`

	Below    string `json:"below,omitzero" doc:"The member or export, as RECORD.MEMBER or NAME, that gives the number which an index stays below."`
	From     string `json:"from,omitzero" doc:"The member whose value an argument is."`
	Free     string `json:"free,omitzero" doc:"The function that its receiver gives it to. A plain free is the C library's."`
	Zeroed   bool   `json:"zeroed,omitzero" doc:"A failed call sets this output to zero."`
	Releases bool   `json:"releases,omitzero" doc:"A call that works ends the registration that it names."`

	Supply supplyWord `json:"supply,omitzero" doc:"What a host or a provider puts here without being asked."`

	At        map[string]place `json:"at,omitzero" doc:"A member's place, by target."`
	Bits      *int             `json:"bits,omitzero" doc:"A bitfield's width."`
	Packed    bool             `json:"packed,omitzero" doc:"A member has the packed attribute."`
	Align     int              `json:"align,omitzero" doc:"The alignment that an attribute raises a member to."`
	When      []string         `json:"when,omitzero" doc:"The enumerators that select this member of a union."`
	Replaces  *alias           `json:"replaces,omitzero" doc:"The reserved member that older minors have in its place."`
	Later     bool             `json:"later,omitzero" doc:"A later minor added the member, so the other side may lack it."`
	ByVersion bool             `json:"by_version,omitzero" doc:"The size covered its place before it was there, so only the host's version tells whether it is set."`
	Loops     bool             `json:"loops,omitzero" doc:"It may lead back to its own record, so no check follows it."`
}

type extent struct {
	Constant int      `json:"constant" doc:"Multiplies the factors."`
	Factors  []factor `json:"factors,omitzero" doc:"The values that are multiplied."`
}

type factor struct {
	Name   string     `json:"name" doc:"An argument or a member; of an enclosing record, as RECORD.MEMBER."`
	Source sourceWord `json:"source" doc:"Whether it is a sibling, an argument of the call that created this, or in an enclosing record."`
}

type call struct {
	item
	Kind       callWord `json:"kind" doc:"Who serves it."`
	Args       []*value `json:"args,omitzero" doc:"All of them, self included."`
	Result     *value   `json:"result,omitzero" doc:"Missing for void."`
	Variadic   bool     `json:"variadic,omitzero" doc:"It takes more arguments than args."`
	Convention string   `json:"convention,omitzero" doc:"A calling convention other than the target's."`

	Thread      string       `json:"thread,omitzero" doc:"One of the API's threads, or any."`
	Needs       string       `json:"needs,omitzero" doc:"The optional part of a host that implements it."`
	AfterUnload bool         `json:"after_unload,omitzero" doc:"It works with an unloaded plugin's handle."`
	Entry       entryWord    `json:"entry,omitzero" doc:"Its part in the life of a plugin or an object."`
	ThisFrom    thisFromWord `json:"this_from,omitzero" doc:"Where a binding gets the argument whose role is this."`
	Lists       string       `json:"lists,omitzero" doc:"The index, if the call gives one thing for each: up to its below, or else until NULL."`

	Cleared            []string   `json:"cleared,omitzero" doc:"The arguments that are set to zero before the checks, and again if the call fails."`
	Emptied            []string   `json:"emptied,omitzero" doc:"The buffers whose inout length is set to 0 when a check of handle, object, thread or part fails."`
	EmptiedByArguments []string   `json:"emptied_by_arguments,omitzero" doc:"Those for which a failed check of an argument does the same."`
	Checks             []check    `json:"checks,omitzero" doc:"Made in this order. The first that fails ends the call."`
	Ending             endingWord `json:"ending" doc:"How the result is read."`
	Successes          []string   `json:"successes,omitzero" doc:"The outcomes under which outputs count."`
	MayLack            bool       `json:"may_lack,omitzero" doc:"The callee may have no answer, and then returns refused."`
	Refused            *answer    `json:"refused,omitzero" doc:"What it returns when it does nothing."`
}

type check struct {
	Rule   ruleWord `json:"rule" doc:"What must hold."`
	Of     string   `json:"of,omitzero" doc:"The argument that it is about."`
	Answer *answer  `json:"answer,omitzero" doc:"What the call returns if it does not hold."`
}

type answer struct {
	Kind  answerWord `json:"kind" doc:"Where the answer comes from."`
	Value *int64     `json:"value,omitzero" doc:"A constant, to be converted to the result's type."`
	Name  string     `json:"name,omitzero" doc:"The enumerator that the constant stands for, or the argument."`
}

type object struct {
	Name     string   `json:"name" doc:"The table or the handle type."`
	Provider sideWord `json:"provider" doc:"The side that makes it."`
	Create   []string `json:"create,omitzero" doc:"The functions that make one."`
	Stages   []stage  `json:"stages,omitzero" doc:"Started in this order, and stopped in reverse."`
	Destroy  string   `json:"destroy,omitzero" doc:"The function that ends it."`
	Methods  []string `json:"methods,omitzero" doc:"All functions that take it as this."`
}

type stage struct {
	Start string `json:"start" doc:"The function that begins it."`
	Stop  string `json:"stop,omitzero" doc:"The function that undoes that."`
}

type loading struct {
	Required  []string `json:"required,omitzero" doc:"The symbols without which a library is no plugin."`
	Variable  string   `json:"variable,omitzero" doc:"The variable through which a host reaches the plugin."`
	Info      string   `json:"info,omitzero" doc:"The function that describes the plugin."`
	Load      string   `json:"load,omitzero" doc:"The function that is called first."`
	Unload    string   `json:"unload,omitzero" doc:"The function that is called last."`
	Startable bool     `json:"startable,omitzero" doc:"A host can supply every argument of load and unload."`
	Gates     []gate   `json:"gates,omitzero" doc:"Where a plugin states its version. Its major must be the host's, and its minor no newer."`
}

type gate struct {
	Of     string `json:"of" doc:"The variable, or the function whose result is judged."`
	Record string `json:"record,omitzero" doc:"What that is or points to. Missing if the result is the version itself."`
	versionIn
	Required []string `json:"required,omitzero" doc:"The members that a record of every accepted size has."`
}
