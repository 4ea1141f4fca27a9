package native

import (
	"fmt"

	"abikit/sdk/go/cabi"
)

// Alarm is trouble that no call can return as a [Fault]: a call that is taking
// very long, or a fault that ends the process.
type Alarm struct {
	Fault *Fault // the cause and the stack; of kind [Hang] if the process goes on
	Fatal string // why the process must stop, or ""

	// The call from the host that was under way, if there was one.
	Thread   Thread
	Func     cabi.Func
	Value    any    // of the [List] entry that was being dispatched
	Callback string // Func's symbol; a host may put in its own name for the callback

	plugin string
}

// String is the report's first line. Fault.Stack has the rest.
func (a *Alarm) String() string {
	during := ""
	if a.Callback != "" {
		during = " during " + a.Callback
	}
	if a.Fatal == "" {
		return fmt.Sprintf("plugin %q may be hung%s: %v", a.plugin, during, a.Fault)
	}
	return fmt.Sprintf("crashed inside plugin %q%s: %v; the process must stop because %s", a.plugin, during, a.Fault, a.Fatal)
}
