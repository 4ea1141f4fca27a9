package host

import (
	"errors"
	"fmt"
	"testing"
	"weak"

	"abikit/core/bind"
	"abikit/sdk/go/cabi"

	"example/barehost"
	"example/forge2host"
	"example/forgeapi"
	"example/forgehost"
)

type desk struct {
	host  *bind.Host[plugin]
	files []weak.Pointer[file]
}

func (d *desk) Open(name string) (forgehost.File, error) {
	if name == "missing" {
		return nil, errors.New("no such file")
	}
	f := &file{host: d.host, name: name}
	d.files = append(d.files, weak.Make(f))
	return f, nil
}

type file struct {
	host   *bind.Host[plugin]
	name   string
	closes int
}

func (f *file) Line(n int32) cabi.NullString {
	collect()
	return cabi.Some(fmt.Sprint(f.name, ":", n))
}

func (f *file) Extensions() []cabi.Extension {
	return []cabi.Extension{forgehost.OfferClock(f.host, f)}
}

func (f *file) Now() bool { return true }

func (f *file) Close() error {
	if f.closes++; f.closes == 1 {
		return errors.New("busy")
	}
	return nil
}

func TestForge(t *testing.T) {
	inBoth(t, "forge", func(t *testing.T, name string) {
		var refused refusals
		host := must(forgehost.NewHost(refused.config()))
		d := &desk{host: host}
		l := must(forgehost.Load(host, must(forgehost.ServeDesk(host, d)), libraries[name], nil))
		if name != "go" { // Its bindings made no call.
			same(t, "the refusals", refused, refusals{
				": forge_desk.line was refused for an object that is NULL, foreign or destroyed",
				"forge: forge_desk.line was refused for an object that is NULL, foreign or destroyed",
			})
		}
		same(t, "a struct that is an extension", must(forgeapi.LookupLimits(l.Entries, l.Link)), &forgeapi.Limits{Most: 7})
		kit := must(forgeapi.LookupKit(l.Entries, l.Link))
		var uses []int32
		for _, tool := range all(kit.EachTool()) {
			uses = append(uses, must(tool.Use()))
		}
		same(t, "the tools", uses, []int32{1, 2})

		held := func() []bool { collect(); return []bool{d.files[0].Value() != nil, d.files[1].Value() != nil} }
		same(t, "which files are held", held(), []bool{false, true})
		is(t, "unload", l.Unload(), nil)
		same(t, "which files are held after the unload", held(), []bool{false, false})
		for _, err := range kit.EachTool() {
			uses = nil
			is(t, "a list after the unload", err, cabi.ErrStopped)
		}
		same(t, "it yielded an error", uses == nil, true)
	})
}

func TestTwoMajors(t *testing.T) {
	first, second := must(forgehost.NewHost(new(refusals).config())), must(forge2host.NewHost(bind.Config[plugin]{}))
	table := must(forgehost.ServeDesk(first, &desk{host: first}))
	for name, want := range map[string][]bool{"forge": {true, false}, "forge2": {false, true}} {
		var loaded []bool
		for _, err := range []error{errorOf(forgehost.Load(first, table, libraries[name], nil)), errorOf(forge2host.Load(second, libraries[name], nil))} {
			if _, gated := errors.AsType[*cabi.VersionError](err); err != nil && !gated {
				t.Errorf("%s: %v", name, err)
			}
			loaded = append(loaded, err == nil)
		}
		same(t, "which majors load "+name, loaded, want)
	}
}

func TestLibraryWithNoExportIsRefused(t *testing.T) {
	host := must(barehost.NewHost(bind.Config[plugin]{}))
	is(t, "a library with one export", errorOf(barehost.Open(host, libraries["forge2"], nil)), nil)
	is(t, "a library with none", errorOf(barehost.Open(host, libraries["rack"], nil)), cabi.MissingExportError("bare_first, and every other of the bare API"))
}
