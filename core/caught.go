package core

import (
	"cmp"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// CaughtExport is a function that a library of any API may export:
//
//	void abikit_on_caught(void (*report)(const char *where, const char *what));
//
// It is called before any entry point, and keeps report. The library's wrapper then calls
// that, on any thread, for each exception or panic that it keeps from reaching the host.
// where names the callback, and may be NULL.
const CaughtExport = "abikit_on_caught"

// listenForCaught hands a library its way of reporting a [Caught] event, if it wants one.
func (p *Plugin) listenForCaught(library *native.Library) error {
	keep, wanted := library.Lookup(CaughtExport)
	if !wanted {
		return nil
	}
	report, err := p.hostFuncs.Export(cabi.Shape{Params: 2}, 0, func(args *cabi.Args) cabi.Word {
		p.caught(cabi.String(cabi.Address(args[0])), cabi.String(cabi.Address(args[1])))
		return 0
	})
	if err != nil {
		return err
	}
	return p.run(Step{CaughtExport, func() error {
		_, err := p.Link.Bridge.Call(keep, cabi.Shape{Params: 1}, &cabi.Args{cabi.Word(report)})
		return err
	}})
}

func (p *Plugin) caught(where, what string) {
	p.Report(Event{Kind: Caught, Where: cmp.Or(where, p.where(native.CurrentThread(), "")), Text: what})
}
