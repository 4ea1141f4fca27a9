package diff

import (
	"slices"

	"abikit/internal/lists"
)

// Rule is one kind of change.
type Rule struct {
	ID      string // never changes: waivers and scripts name it
	Verdict Verdict
	Purpose string // what it finds
	Effect  string // what happens to a real plugin
	Fix     string // empty if there is nothing to put right
}

var rules []*Rule

func rule(r Rule) *Rule {
	rules = append(rules, &r)
	return &r
}

// Rules lists every rule, the worst verdict first.
func Rules() []*Rule {
	sorted := slices.Clone(rules)
	slices.SortStableFunc(sorted, func(a, b *Rule) int { return int(b.Verdict - a.Verdict) })
	return sorted
}

// RuleByID returns the rule that has this ID, or nil.
func RuleByID(id string) *Rule {
	return lists.Find(rules, func(r *Rule) bool { return r.ID == id })
}

// Layout.
var (
	memberInserted = rule(Rule{"member-inserted", Breaking,
		"A new member stands before released ones.",
		"An old plugin reads the wrong field, or calls the wrong function, at every later offset.",
		"Move the new member to the end."})
	memberRemoved = rule(Rule{"member-removed", Breaking,
		"A released member is gone, or has become reserved.",
		"An old plugin that uses it gets its neighbour, NULL, or memory past the end.",
		"Keep the member and deprecate it; a retired function can refuse every call."})
	memberReplaced = rule(Rule{"member-replaced", Breaking,
		"A member of another name and type has taken a released member's place.",
		"Each side reads what the other wrote as something else.",
		"Keep the old member and append the new one."})
	memberMoved = rule(Rule{"member-moved", Breaking,
		"Released members have changed order.",
		"An old plugin reaches another member than the one it means, even if the types agree.",
		"Restore the released order."})
	memberShifted = rule(Rule{"member-shifted", Breaking,
		"Packing, alignment or the size of reserved space has changed a member's offset.",
		"The two sides look for the member at different offsets.",
		"Restore the packing and alignment, and shrink reserved space by exactly what is taken from it."})
	tailPadding = rule(Rule{"tail-padding", Breaking,
		"An appended member lies wholly within the old struct's size.",
		"A size check passes on a struct that never had the member, so padding is read as a value.",
		"Put a reserved member before it, so that it ends past the old size."})
	paddingUsed = rule(Rule{"padding-used", Breaking,
		"A new member lies in what was padding between members.",
		"Old writers leave anything in padding, and no size check can tell.",
		"Append the member instead. Only space that was declared reserved may be spent."})
	grewUnsized = rule(Rule{"grew-without-size", Breaking,
		"A struct or union that does not state its size has grown.",
		"The newer side reads or writes past the end of the older side's object.",
		"Leave it as it is, and add a new struct that begins with a size field."})
	grewByValue = rule(Rule{"grew-by-value", Breaking,
		"A struct or union that is passed, returned or embedded by value has grown.",
		"Arguments and the members behind it lie elsewhere than the other side expects; a size field cannot help.",
		"Put the new data in a struct of its own that travels by pointer."})
	grewInArray = rule(Rule{"grew-in-array", Breaking,
		"An array's element type has grown, and no stride travels with the array.",
		"The two sides disagree on where every element but the first begins.",
		"Leave the element as it is, or add a function that takes the stride."})
	structShrank = rule(Rule{"struct-shrank", Breaking,
		"A struct or union is smaller than it was released.",
		"The older side copies or clears more bytes than the newer side has.",
		"Fill it up to its released size with reserved space."})
	alignmentChanged = rule(Rule{"alignment-changed", Breaking,
		"A struct's alignment has changed, though no member moved.",
		"One side may use aligned instructions on an object that the other placed less strictly.",
		"Restore the packing and the alignment attribute."})
	passingChanged = rule(Rule{"passing-changed", Breaking,
		"A small struct or union keeps its size, but now travels in other registers.",
		"The callee looks for the argument, or the caller for the result, in the wrong register.",
		"Keep its mix of integer and floating-point members, or pass it by pointer in a new function."})

	memberAppended = rule(Rule{"member-appended", Additive,
		"A member is appended to a struct whose size the reader is told.",
		"Old plugins never see it. New ones check the size before they use it.", ""})
	appendedByVersion = rule(Rule{"member-appended-by-version", Additive,
		"A member is appended to a struct that has no size, but states its version or is asked for by version, and that version has gone up.",
		"Old plugins never see it. New ones must check the version before they use it.", ""})
	reservedSpent = rule(Rule{"reserved-spent", Additive,
		"A new member takes space that was reserved.",
		"An old writer leaves it zero, so zero must mean that it is absent.", ""})
	reservedAdded = rule(Rule{"reserved-added", Additive,
		"Padding gets a name, or reserved space is appended.",
		"Nothing, as long as no reader expects old writers to have zeroed it.", ""})
	armAdded = rule(Rule{"union-arm-added", Additive,
		"A union has a new member, and nothing has moved.",
		"Old plugins never select it.", ""})
	typeDefined = rule(Rule{"type-defined", Additive,
		"An opaque type has a definition.",
		"Nothing: old plugins only hold pointers to it.", ""})
)

// Types and functions.
var (
	typeChanged = rule(Rule{"type-changed", Breaking,
		"A member, typedef or variable has another size, sign, kind or pointee.",
		"Each side misreads what the other wrote.",
		"Restore the type, and add a new member or typedef for the new one."})
	signatureChanged = rule(Rule{"signature-changed", Breaking,
		"A function or callback takes or returns something else.",
		"The callee reads arguments that the caller never passed, or the caller a result that was never set.",
		"Restore the signature, and add a function with a new name."})
	conventionChanged = rule(Rule{"convention-changed", Breaking,
		"A function has another calling convention.",
		"Caller and callee use different registers, and corrupt each other's.",
		"Restore the calling convention."})
	exportRemoved = rule(Rule{"export-removed", Breaking,
		"A function or variable with a symbol of its own is gone or renamed.",
		"A binary that imports the symbol, or looks it up, no longer loads.",
		"Keep the symbol, if only as a deprecated wrapper."})
	exportRequired = rule(Rule{"export-required", Breaking,
		"Every plugin must now export a symbol that it could do without, or a host starts at another.",
		"A released plugin that lacks the symbol is refused.",
		"Leave it optional, and let the host test for it."})
	apiRemoved = rule(Rule{"api-removed", Breaking,
		"A whole API is gone from the spec.",
		"A plugin that asks for it is refused.",
		"Keep the API, or waive this to retire it."})

	typeRespelled = rule(Rule{"type-respelled", Source,
		"A type is another one to the compiler, with the same representation.",
		"Binaries work. Source that assigns such a pointer or function may no longer compile.",
		"Restore the type, or tell plugin authors."})
	qualifierChanged = rule(Rule{"qualifier-changed", Source,
		"const or volatile was added or dropped.",
		"Binaries work. Assignments, and functions written to the old signature, may no longer compile.",
		"Restore the qualifier, or tell plugin authors."})
	renamed = rule(Rule{"renamed", Source,
		"A member, type or constant has a new name, and is otherwise the same.",
		"Binaries work, provided that it still means the same. Source that uses the old name does not compile.",
		"Keep the old name beside the new one."})
	nameRemoved = rule(Rule{"name-removed", Source,
		"A type, macro, inline function or union member is gone.",
		"Binaries have it compiled in and work. Source that names it does not compile.",
		"Keep it and deprecate it."})
	checksChanged = rule(Rule{"checks-changed", Source,
		"A macro or inline function differs only in what the compiler checks, such as a static assertion or an argument's type.",
		"Binaries work. Source that the new check rejects does not compile, or gets a warning.",
		"Restore the check, or tell plugin authors."})
	typeHidden = rule(Rule{"type-hidden", Source,
		"A struct has become opaque.",
		"Binaries work while the hidden layout stays. Source that uses its members or size does not compile.",
		"Keep the definition, or hold the hidden layout fixed until the next major."})

	targetDropped = rule(Rule{"target-dropped", Source,
		"A header stops with #error on a target that it used to accept, or a spec no longer lists the target.",
		"Source no longer compiles there, and nothing else is judged on that target.",
		"Accept the target again, or tell plugin authors."})

	added = rule(Rule{"added", Additive,
		"A type, function, constant, enumerator, macro or API is new.",
		"Old plugins never use it. A new plugin that does needs a host that has it.", ""})
	extended = rule(Rule{"definition-extended", Additive,
		"A list macro, an initializer or an inline function now also covers what was added.",
		"Nothing: for all that was released, it does what it did.", ""})
	deprecated = rule(Rule{"deprecated", Additive,
		"Something is newly marked as deprecated.",
		"It works as before. The compiler may warn.", ""})
)

// Values.
var (
	enumRenumbered = rule(Rule{"enum-renumbered", Breaking,
		"Released enumerators have other numbers.",
		"The number compiled into an old plugin now means something else.",
		"Restore the numbers, and give a new enumerator the next free one."})
	enumValueRemoved = rule(Rule{"enum-value-removed", Breaking,
		"An enumerator is gone, and no other has its number.",
		"An old plugin still sends or waits for a number that the host no longer knows.",
		"Keep the enumerator and deprecate it."})
	enumResized = rule(Rule{"enum-resized", Breaking,
		"An enum's values need an integer of another size.",
		"Every member and argument of that type changes width.",
		"Keep the values within 32 bits."})
	constantChanged = rule(Rule{"constant-changed", Breaking,
		"A constant, or the arithmetic of a macro, gives another value.",
		"Old plugins have the old value compiled in.",
		"Restore the value, and add a constant with a new name."})
	constantRespelled = rule(Rule{"constant-respelled", Source,
		"A constant keeps its value but has another type, or moved between macro and enumerator.",
		"Binaries work. #if, format strings and C++ conversions may treat it differently.",
		"Restore its form, or tell plugin authors."})
	limitMoved = rule(Rule{"count-moved", Additive,
		"A count, an end marker or an all-flags mask has followed the values that it sums up.",
		"Nothing, unless it sizes an array or code computes with it, which is a finding of its own.", ""})
)

// Contracts.
var (
	threadNarrowed = rule(Rule{"thread-narrowed", Breaking,
		"A function may be called from fewer threads, or a callback may arrive on more.",
		"A released plugin's call from a worker is refused, or its callback races with its own code.",
		"Keep the thread rule; append a new member for the other behaviour."})
	nullChanged = rule(Rule{"null-changed", Breaking,
		"NULL is no longer accepted from a plugin, or may now be handed to one.",
		"A released plugin's call is refused, or it dereferences NULL.",
		"Keep the NULL rule; append a new member for the other behaviour."})
	lifetimeChanged = rule(Rule{"lifetime-changed", Breaking,
		"A plugin may use a pointer for less long, or the host keeps one for another time.",
		"One side uses memory that the other has freed.",
		"Keep the lifetime; append a new member for the other behaviour."})
	refusalChanged = rule(Rule{"refusal-changed", Breaking,
		"A refused call returns another value.",
		"A released plugin takes the refusal for success, or for another failure.",
		"Restore the value."})
	contractChanged = rule(Rule{"contract-changed", Breaking,
		"A value's meaning, direction, length, limit or ownership has changed, or a function's role, or what selects an extension or a variant.",
		"The C types agree, but a released plugin follows the old rule.",
		"Restore the contract; append a new member for the new one."})
	contractRelaxed = rule(Rule{"contract-relaxed", Additive,
		"Plugins may do more, or are promised more, than before.",
		"Old plugins are unaffected. A new one that relies on it must require the new minor.", ""})
)

// Versions, and the limits of the review.
var (
	versionReused = rule(Rule{"version-reused", Breaking,
		"Two different ABIs carry one released number.",
		"A plugin passes the version gate of a host that lacks what it needs.",
		"Mark additions `since: next`, and leave the since of released members alone."})
	versionLowered = rule(Rule{"version-lowered", Breaking,
		"The version has gone down.",
		"The new host refuses plugins that the old one loaded.",
		"Raise the version. If the sides are the wrong way round, swap them."})
	bumpMissing = rule(Rule{"bump-missing", Additive,
		"Something was added, and no version number moved.",
		"A plugin cannot ask for a host that has the addition.",
		"Raise the minor version."})
	cannotJudge = rule(Rule{"cannot-judge", Unknown,
		"Something changed that the rules do not cover, such as the body of an inline function.",
		"Perhaps nothing. Old plugins have the old form compiled in.",
		"Review the change by hand, then waive it with the reason."})
	versionMoved = rule(Rule{"version-moved", Same,
		"A version, revision or date macro has another value.",
		"Nothing: such macros are meant to move.", ""})
	settingChanged = rule(Rule{"setting-changed", Same,
		"A macro that is meant for the C library, such as _POSIX_C_SOURCE or a printf format for an integer, has another value.",
		"Nothing: plugin and host never exchange it.", ""})
	rewritten = rule(Rule{"rewritten", Same,
		"A macro or inline function does its arithmetic another way, with the same results on every sample.",
		"Nothing.", ""})
	notReviewed = rule(Rule{"not-reviewed", Same,
		"A declaration is beyond the model but unchanged, or a macro is judged by the declarations that use it.",
		"Nothing.", ""})
	_ = rule(Rule{"opt-in-changed", Same,
		"Something changed that only those see who define one of the project's macros.",
		"Nothing for the rest. With that macro defined, the review judges it.", ""})
	staleWaiver = rule(Rule{"stale-waiver", Same,
		"A waiver matches no finding.",
		"Nothing now, but it would hide a later break.",
		"Delete the waiver, or correct its rule and subject."})
)

// The rules for what no target's reading shows.
var (
	_ = rule(Rule{"target-skipped", Same,
		"A header refuses a target, with #error or by including a header that the target lacks.",
		"Nothing is built for that target, so nothing is judged on it.", ""})
	_ = rule(Rule{"branch-changed", Same,
		"Something changed under a condition that no build in review meets, such as another system's.",
		"Nothing on the targets in review.", ""})
	_ = rule(Rule{"inert-changed", Same,
		"Text with no bearing on the ABI came or went, such as an empty macro, a static assertion or a pragma.",
		"Nothing for binaries.", ""})
)
