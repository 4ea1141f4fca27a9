package gogen

import (
	"abikit/internal/contract"
	"abikit/internal/spec"
)

// keeper is the code for what holds values of one lifetime. It is empty for those
// that last only for the call, which cannot be handed back and come out as NULL.
type keeper struct {
	code string
	link string // the one that keeps fields with a plugin's lifetime, if code itself does not
	main bool   // it is a cabi.Span, and this is the main thread
}

var forProcess = keeper{code: "cabi.ForProcess()"}

// The variables that [server.keepers] declares.
const untilNextCall, forCallback = "untilNextCall", "forCallback"

func (s server) keeper(lifetime spec.Lifetime) keeper {
	link, onMain := s.pluginLink(), s.Has(contract.OnMainThread)
	switch {
	case lifetime <= spec.ForCall:
		return keeper{}
	case lifetime == spec.UntilNextCall:
		return keeper{untilNextCall, link, false}
	case lifetime == spec.ForCallback && onMain:
		return keeper{"link.ForCallback()", link, true}
	case lifetime == spec.ForCallback && s.hosted():
		return keeper{forCallback, link, false}
	case lifetime == spec.ForFrame:
		return keeper{"link.ForFrame()", link, onMain}
	case lifetime == spec.ForObject:
		return keeper{s.objectKeeper(lifetime), link, false}
	case lifetime == spec.ForProcess:
		return forProcess
	}
	return keeper{code: link + ".ForPlugin()"}
}

// pluginLink is the link that ends with the calling plugin, where that is known.
func (s server) pluginLink() string {
	if s.handle() == "0" {
		return "link"
	}
	return "host.LinkOf(" + s.handle() + ")"
}

// keepers declares those that code uses.
func (s server) keepers(code body) (b body) {
	if code.mentions(untilNextCall) {
		b.add(untilNextCall + " := " + s.pluginLink() + ".UntilNextCall(member)")
	}
	if code.mentions(forCallback) {
		b.add(forCallback + " := host.ForCallback(" + s.handle() + ")")
	}
	return b
}

func (k keeper) arena(v *contract.Value) string {
	switch {
	case k.code == "":
		return "nil"
	case needsLink(v) && k.link != "":
		return k.code + ".Arena().On(" + k.link + ")"
	}
	return k.code + ".Arena()"
}

// encode is [member.encode] for a value that must outlive the call.
func (k keeper) encode(m *member, value string) string {
	if m.frees() {
		return gift(m, value)
	}
	if m.Shape != contract.Text {
		return m.encode(value, k.arena(m.Value))
	}
	keep := k.code + ".String"
	if k.main {
		keep = k.code + ".MainString"
	}
	if m.Null == spec.Nullable {
		return value + ".Keep(" + keep + ")"
	}
	return keep + "(" + value + ")"
}
