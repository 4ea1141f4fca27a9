package scaffold

import (
	"strings"

	"abikit/internal/gen/cppgen"
)

// pluginClass returns the generated class, if the starter is in C++ and that can do all of the plan.
func (w *cWriter) pluginClass() *cppgen.Plugin {
	if !w.cpp {
		return nil
	}
	class := cppgen.PluginOf(w.Set, w.API)
	if class == nil || w.Register != nil && class.Lambda(w.Register, w.Callback()) == "" {
		return nil
	}
	return class
}

// loadClass is load through the generated class.
func (b *cBody) loadClass() {
	var args []string
	for _, v := range b.class.LoadArgs {
		args = append(args, b.arg(v))
	}
	statement := ""
	if b.Greet != nil {
		statement = b.hostCall(b.Greet, "") + ";"
	}
	if b.Register != nil {
		body := strings.ReplaceAll("{ "+statement+" }", "{  }", "{}")
		statement = b.hostCall(b.Register, b.class.Lambda(b.Register, b.Callback())+" "+body) + ";"
	}
	b.add("// An exception here refuses the load. One in a callback is reported.")
	b.add("return %s.load(%s, [] {", b.host, strings.Join(args, ", "))
	if statement != "" {
		b.add("    %s", statement)
	}
	if b.call.Ending.IsValue() {
		b.add("    return %s;", b.result(""))
	}
	b.add("});")
}
