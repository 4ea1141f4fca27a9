//go:build linux

package rustgen_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

// plugin builds source as a library that depends on the crate in dir.
func plugin(t *testing.T, dir, source string) string {
	t.Helper()
	write(t, dir, map[string][]byte{
		"plugin/src/lib.rs": []byte(source),
		"plugin/Cargo.toml": []byte("[package]\nname = 'plugin'\nedition = '2024'\n[lib]\ncrate-type = ['cdylib']\n[dependencies]\nabi.path = '..'\n"),
	})
	if cargo(t, filepath.Join(dir, "plugin"), "build"); t.Failed() {
		t.FailNow()
	}
	return filepath.Join(dir, "plugin", "target", "debug", "libplugin.so")
}

func TestTheSafeLayerKeepsItsPromises(t *testing.T) {
	t.Parallel()
	s := spectest.Parse(t, awkward)
	s.APIs = slices.Concat(s.APIs, spectest.Chime(t).APIs, spectest.Rack(t).APIs)
	dir := crate(t, s)
	for _, name := range []string{"promises", "objects"} {
		source, err := os.ReadFile(filepath.Join("testdata", name+".rs"))
		if err != nil {
			t.Fatal(err)
		}
		write(t, dir, map[string][]byte{"examples/" + name + ".rs": source})
		cargo(t, dir, "run", "--example", name)
		t.Run(name+" under valgrind", func(t *testing.T) {
			testkit.Need(t, "valgrind")
			cmd := exec.Command("valgrind", "-q", "--error-exitcode=1", "--partial-loads-ok=no", "--leak-check=full", "--errors-for-leak-kinds=definite",
				filepath.Join(dir, "target", "debug", "examples", name))
			cmd.Env = append(cmd.Environ(), "RUST_BACKTRACE=0")
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

// Each misuse is a function of its own, and must get its error.
func TestMisuseDoesNotCompile(t *testing.T) {
	t.Parallel()
	dir := crate(t, samples(t, false))
	misuses := []struct{ code, params, body string }{
		{"E0277", "api: ru::Api", `std::thread::spawn(move || api.chat_to_slot(0, ""));`},
		{"E0599", "api: ru::Api", `api.any_thread().chat_to_slot(0, "");`},
		{"E0277", "api: ru::Api", `let main = api.thread(); std::thread::spawn(move || drop(main));`},
		{"E0277", "api: ru::Api, rc: Rc<u8>", `api.any_thread().post_to_game_thread(move |_| drop(rc));`},
		{"E0277", "api: ru::Api, rc: Rc<u8>", `api.set_admin_provider(Some(move |_, _| i32::from(*rc)));`},
		{"E0599", "api: ru::Api", `api.set_admin_provider(Some(|api: ru::Api<AnyThread>, _| api.slot_for_steamid(0)));`},
		{"E0373", "api: ru::Api, n: u8", `api.on_tick(|_, _| println!("{n}"));`},
		{"E0521", "api: ru::Api, cell: Rc<Cell<Option<&'static ru::GameEvent>>>", `api.subscribe_game_event("", move |_, _, event| cell.set(Some(event)));`},
		{"E0521", "api: ru::Api, cell: Rc<Cell<&'static str>>", `api.subscribe_log_line(move |_, line| cell.set(line));`},
		{"E0133", "api: ru::Api", `api.entity_remove(std::ptr::null_mut());`},
		{"E0277", "rc: Rc<u8>", `sco::CommandFn::new(move |_, _, _| { drop(rc.clone()); Ok(()) });`},
		{"E0277", "api: sco::Api", `let f = sco::CommandFn::local(api, |_, _, _| Ok(())); std::thread::spawn(move || drop(f));`},
		{"E0599", "meter: chime::HostMeter<'_>", `meter.report(0.0);`},
		{"E0521", "host: chime::Host<'_, AnyThread>", `std::thread::spawn(move || host.data());`},
		{"E0200", "", `struct Task(Rc<u8>); impl Sendable<AnyThread> for Task {}`},
		{"E0133", "click: ru_hud::HudClickFnRef<'_>", `click.assume_static();`},
		{"E0133", "plugin: chime::ChimePlugin<'_>", `plugin.destroy();`},
	}
	source := "#![allow(unused)] use abi::*; use std::{cell::Cell, rc::Rc}; fn main() {}\n"
	for i, m := range misuses {
		source += fmt.Sprintf("fn misuse%d(%s) { %s }\n", i, m.params, m.body)
	}
	write(t, dir, map[string][]byte{"examples/misuse.rs": []byte(source)})
	out, _ := tryCargo(dir, "check", "--example", "misuse", "--message-format", "short")
	for i, m := range misuses {
		if !regexp.MustCompile(fmt.Sprintf(`misuse\.rs:%d:\d+: error\[%s\]`, i+2, m.code)).MatchString(out) {
			t.Errorf("%s\nwant error %s", m.body, m.code)
		}
	}
	if t.Failed() {
		t.Log(out)
	}
}
