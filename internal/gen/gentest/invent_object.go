package gentest

import (
	"math/rand/v2"
	"strings"
)

// Reach is how the Functions of an [API] get their object, on both sides alike. With any but
// Plainly, each takes it first, and belongs on the thread named audio, as NAME_run does.
type Reach int

// The ways. SIDE is host or peer.
const (
	Plainly  Reach = iota // they have none
	ByTable               // it is their table
	ByField               // it is the table's field token
	ByHandle              // it is a NAME_SIDE_unit, between make and drop, and started by begin
	ByLookup              // it is the table, and they are in its extension NAME_SIDE_part, which find gives
)

// InventObjects is [InventAll] with functions that are reached through an object.
func InventObjects(name string, random *rand.Rand, functions int, reach Reach, without ...Kind) *API {
	return inventor{random, &API{Name: name, Reach: reach, releases: true}, without, true}.invent(functions)
}

// reachText is what a [Reach] adds to the spec and to C. SIDE is the side in question, and OTHER its opposite.
type reachText struct {
	decls, members string // before the table, and before its MEMBERS
	thisType       string

	cSelf           string // the value that the functions must be given
	cDefs, cSlots   string // for the members
	cEnter, cFinish string // around the calls, which are table->f(self, ...)
}

var reaches = map[Reach]reachText{
	ByTable: {
		thisType: "const NAME_SIDE*", cSelf: "&mine",
		cEnter: "const NAME_OTHER *table = other, *self = other;\n",
	},
	ByField: {
		decls:    "      - {alias: NAME_SIDE_token, type: void*}\n",
		members:  "          - {field: token, type: this as NAME_SIDE_token}\n",
		thisType: "NAME_SIDE_token", cSelf: "&calls", cSlots: "&calls, ",
		cEnter: "const NAME_OTHER *table = other;\nNAME_OTHER_token self = other->token;\n",
	},
	ByHandle: {
		decls: "      - {opaque: NAME_SIDE_unit}\n",
		members: `          - {func: make, role: create, returns: NAME_SIDE_unit*}
          - {func: begin, role: start, params: {self: this as NAME_SIDE_unit*}}
          - {func: end, role: stop, params: {self: this as NAME_SIDE_unit*}}
          - {func: drop, role: destroy, params: {self: this as NAME_SIDE_unit*}}
`,
		thisType: "NAME_SIDE_unit*", cSelf: "(void *)&stage && stage == 2", cSlots: "make, begin, end, drop, ",
		cDefs: `static NAME_SIDE_unit *make(void) { EXPECT(stage++ == 0); return (void *)&stage; }
static void begin(NAME_SIDE_unit *self) { EXPECT(self == (void *)&stage && stage++ == 1); unreleased++; }
static void end(NAME_SIDE_unit *self) { EXPECT(self == (void *)&stage && stage++ == 2); }
static void drop(NAME_SIDE_unit *self) { EXPECT(self == (void *)&stage && stage++ == 3); unreleased--; }
`,
		cEnter:  "const NAME_OTHER *table = other;\nNAME_OTHER_unit *self = other->make();\nother->begin(self);\n",
		cFinish: "other->end(self);\nother->drop(self);\n",
	},
	ByLookup: {
		decls:    "      - {const: NAME_SIDE_part_id, text: NAME.SIDE}\n",
		members:  "          - {func: find, params: {self: this, id: string}, returns: extension id=id}\n",
		thisType: "const NAME_SIDE*", cSelf: "&mine", cSlots: "find",
		cDefs: `static const NAME_SIDE_part part = {SLOTS};
static const void *find(const NAME_SIDE *self, const char *id) { return self == &mine && !strcmp(id, "NAME.SIDE") ? &part : NULL; }
`,
		cEnter: "const NAME_OTHER *self = other;\nconst NAME_OTHER_part *table = other->find(self, \"NAME.OTHER\");\n",
	},
}

// onSide fills in text for the host or the peer.
func onSide(side, text string) string {
	other := map[string]string{"host": "peer", "peer": "host"}[side]
	return strings.NewReplacer("SIDE", side, "OTHER", other).Replace(text)
}

// withThis puts this before a list, unless the API has no objects.
func (a *API) withThis(this, list string) string {
	if a.Reach == Plainly {
		return list
	}
	return strings.TrimSuffix(this+", "+list, ", ")
}
