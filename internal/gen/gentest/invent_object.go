package gentest

import (
	"math/rand/v2"
	"slices"
	"strconv"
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
	v := inventor{random, &API{Name: name, Reach: reach, releases: true}, without, true}
	v.Width, v.Height = 1+v.IntN(3), 4+v.IntN(3)
	v.Items, v.Words = v.several("", 1+v.IntN(5), v.alike()), v.texts().Parts
	return v.invent(functions)
}

// mayKeep gives some parameters of a handle's functions a Lifetime.
func (v inventor) mayKeep(p *Value) {
	if v.Reach == ByHandle && slices.Contains([]Kind{Text, Counted, Span, Buffer}, p.Kind) {
		p.Lifetime = []string{"", "object", "replaced"}[v.IntN(3)]
	}
}

// Exposure is where a host calls a plugin's Functions.
type Exposure int

// The places. The peer's table has the Functions in any case.
const (
	InTable   Exposure = iota
	InEntry            // the entry variable NAME_entry, a NAME_functions
	InExports          // required exports, each named NAME_ and the function's name
)

// InventExposed is [InventAll] for a plugin whose functions a host finds by symbol.
func InventExposed(name string, random *rand.Rand, functions int, exposure Exposure, without ...Kind) *API {
	return inventor{random, &API{Name: name, Exposure: exposure}, append(without, Owned), true}.invent(functions)
}

// withObject fills in what the texts of a [Reach] leave open.
func (a *API) withObject(text string) string {
	if a.Reach == Plainly {
		return text
	}
	items, words := &Value{Kind: Inline, Parts: a.Items}, &Value{Kind: List, Parts: a.Words}
	return strings.NewReplacer(
		"WIDTH", strconv.Itoa(a.Width), "HEIGHT", strconv.Itoa(a.Height), "KEPT", Join(a.Functions, "", cKeptChecks),
		"ITEM_TYPE", a.Items[0].cType(), "ITEM_COUNT", strconv.Itoa(len(a.Items)), "SAME_ITEMS", items.cSame("items"), "ITEMS", items.cValue(),
		"WORD_COUNT", strconv.Itoa(len(a.Words)), "WORDS", words.cValue(),
	).Replace(text)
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
		members: `          - {func: count, params: {self: this}, returns: uint8_t}
          - {func: item, params: {self: this, i: index as int64_t below=count}, returns: ITEM_TYPE}
          - {func: word, params: {self: this, i: index as uint16_t}, returns: nullable string}
`,
		thisType: "const NAME_SIDE*", cSelf: "&mine", cSlots: "count, item, word, ",
		cDefs: `static uint8_t count(const NAME_SIDE *self) { return self == &mine ? ITEM_COUNT : 0; }
static ITEM_TYPE item(const NAME_SIDE *self, int64_t i) { EXPECT(self == &mine && i < ITEM_COUNT); return (ITEM_TYPE[])ITEMS[i]; }
static const char *word(const NAME_SIDE *self, uint16_t i) { EXPECT(self == &mine && i <= WORD_COUNT); return WORDS[i]; }
`,
		cEnter: `const NAME_OTHER *table = other, *self = other;
ITEM_TYPE items[ITEM_COUNT];
for (int i = 0; i < ITEM_COUNT; i++) items[i] = table->item(self, i);
EXPECT(table->count(self) == ITEM_COUNT && SAME_ITEMS);
for (int i = 0; i <= WORD_COUNT; i++) {
const char *got = table->word(self, i), *want = WORDS[i];
EXPECT(want ? got && !strcmp(got, want) : !got);
}
`,
	},
	ByField: {
		decls:    "      - {alias: NAME_SIDE_token, type: void*}\n",
		members:  "          - {field: token, type: this as NAME_SIDE_token}\n",
		thisType: "NAME_SIDE_token", cSelf: "&calls", cSlots: "&calls, ",
		cEnter: "const NAME_OTHER *table = other;\nNAME_OTHER_token self = other->token;\n",
	},
	ByHandle: {
		decls: "      - {opaque: NAME_SIDE_unit}\n",
		members: `          - {func: make, role: create, params: {w: uint16_t, h: int64_t}, returns: NAME_SIDE_unit*}
          - {func: begin, role: start, params: {self: this as NAME_SIDE_unit*}}
          - {func: end, role: stop, params: {self: this as NAME_SIDE_unit*}}
          - {func: drop, role: destroy, params: {self: this as NAME_SIDE_unit*}}
`,
		thisType: "NAME_SIDE_unit*", cSelf: "(void *)&stage && stage == 2", cSlots: "make, begin, end, drop, ",
		cDefs: `static NAME_SIDE_unit *make(uint16_t w, int64_t h) { EXPECT(stage++ == 0 && w == WIDTH && h == HEIGHT); return (void *)&stage; }
static void begin(NAME_SIDE_unit *self) { EXPECT(self == (void *)&stage && stage++ == 1); unreleased++; }
static void end(NAME_SIDE_unit *self) { EXPECT(self == (void *)&stage && stage++ == 2);
KEPT}
static void drop(NAME_SIDE_unit *self) { EXPECT(self == (void *)&stage && stage++ == 3); unreleased--; }
`,
		cEnter:  "const NAME_OTHER *table = other;\nNAME_OTHER_unit *self = other->make(WIDTH, HEIGHT);\nother->begin(self);\n",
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
