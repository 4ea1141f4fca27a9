package specfile

import (
	"slices"

	"abikit/internal/lists"
	"abikit/internal/spec"

	"gopkg.in/yaml.v3"
)

// inherited returns the API whose threads and targets a has unless it states its own.
func inherited(a *spec.API) *spec.API {
	if len(a.Uses) > 0 {
		return a.Uses[0]
	}
	return new(spec.API)
}

// readThreads reads a list of names, or a mapping from names to docs.
func (a *apiLoader) readThreads() {
	n := a.entry.get("threads")
	if n == nil {
		a.Threads = inherited(a.API).Threads
		return
	}
	if len(n.Content) == 0 {
		a.Errorf(a.pos(n), badValue, "threads names no thread").Advise("list the names, with the host's main thread first: [main, audio]")
	}
	for i := 0; i < len(n.Content); i++ {
		pos := a.pos(n.Content[i])
		name, _ := a.conforming(n.Content[i], "thread", identifierForm)
		thread := spec.NamedThread{Name: name}
		if n.Kind == yaml.MappingNode {
			i++
			thread.Doc = entry{source: a.source, node: n}.text(name, "")
		}
		if name == spec.AnyThread.String() || slices.Contains(a.threadNames(), name) && a.Threads != nil {
			a.Errorf(pos, duplicate, "%s is already a thread rule", name).Advise("leave it out, or choose another name")
		}
		a.Threads = append(a.Threads, thread)
	}
}

// threadNames lists the API's threads, with the main one first.
func (a *apiLoader) threadNames() (names []string) {
	for _, t := range a.Threads {
		names = append(names, t.Name)
	}
	if names == nil {
		return []string{spec.MainThread.String()}
	}
	return names
}

// threadWord returns an entry's thread, or otherwise.
func (a *apiLoader) threadWord(e entry, otherwise string) string {
	if !e.has("thread") {
		return otherwise
	}
	words := append(a.threadNames(), spec.AnyThread.String())
	return words[word(e, "thread", words, 0)]
}

func (a *apiLoader) threadRule(word string) (rule spec.Thread, name string) {
	switch {
	case word == "":
		return spec.ThreadUnstated, ""
	case word == spec.AnyThread.String():
		return spec.AnyThread, ""
	case a.Threads == nil:
		return spec.MainThread, ""
	case word == a.Threads[0].Name:
		return spec.MainThread, word
	}
	return spec.OtherThread, word
}

func (a *apiLoader) readTargets() {
	if !a.entry.has("targets") {
		a.Targets = inherited(a.API).Targets
		return
	}
	var known, given []string
	for _, t := range spec.Targets {
		known = append(known, t.Name)
	}
	for _, n := range a.entry.list("targets") {
		name, ok := a.scalar(n, "a target")
		if ok && !slices.Contains(known, name) {
			a.Errorf(a.pos(n), badValue, "there is no target named %q", name).Advise("%s", a.Suggest(name, slices.Values(known), "write "+oneOf(known)))
		}
		given = append(given, name)
	}
	if given == nil {
		a.Errorf(a.entry.at("targets"), badValue, "targets names no target").Advise("list %s, or leave the key out for all", oneOf(known))
	}
	a.Targets = lists.Filter(spec.Targets, func(t *spec.Target) bool { return slices.Contains(given, t.Name) })
	if len(a.Targets) == len(spec.Targets) {
		a.Targets = nil
	}
}
