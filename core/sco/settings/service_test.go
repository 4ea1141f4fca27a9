package settings_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"abikit/core/sco"
	"abikit/core/sco/settings"
	"abikit/core/sco/storage"
	"abikit/internal/testkit"
	"abikit/internal/testkit/scotest"
	"abikit/sdk/go/scoapi"
)

const declared = `[settings]
god   = bool
speed = int default 5 min 1 max 10 label "Walk speed"
fov   = float default 90
nick  = string default "Pilot"
mode  = enum(easy,hard)`

// pilot starts a host that has testdata/pilot.c, with storage unless dataDir is empty.
func pilot(t *testing.T, dataDir string) (*scotest.Host, *settings.Service) {
	service := settings.New(nil)
	extensions := []sco.Extension{service}
	if dataDir != "" {
		store := storage.New(dataDir, storage.Options{})
		service = settings.New(store)
		extensions = []sco.Extension{store, service}
	}
	return redeclare(t, scotest.New(t, sco.Options{Extensions: extensions}), declared), service
}

func redeclare(t *testing.T, h *scotest.Host, section string) *scotest.Host {
	return h.Library("pilot", testkit.File(t, "testdata/pilot.c", "-w"), section).Start()
}

func setAll(h *scotest.Host, s *settings.Service) {
	for name, text := range map[string]string{"god": "true", "speed": "7", "fov": "0.1", "nick": "a: b", "mode": "hard"} {
		h.OK(s.Set("pilot", name, text))
	}
}

const defaults, changed = "OK 0 5 90 Pilot easy", "OK 1 7 0.1 a: b hard"

func TestGetters(t *testing.T) {
	h, _ := pilot(t, "")
	h.Replies(defaults, "pilot.show")
	h.Replies("OK setting 'speed' is int, not float", "pilot.misread")
}

func TestValuesAreKept(t *testing.T) {
	dir := t.TempDir()
	h, s := pilot(t, dir)
	if files, _ := os.ReadDir(dir); len(files) != 0 {
		t.Error("reading the defaults made a file")
	}
	setAll(h, s)
	h.Replies(changed, "pilot.show")
	h.Replies("OK int:7", "pilot.kept", "sco.settings.speed")
	h.Replies("OK enum:hard", "pilot.kept", "sco.settings.mode")
	h.OK(h.Reload("pilot"))
	h.Replies(changed, "pilot.show")
	h.Start().Replies(changed, "pilot.show")
}

func TestWithoutStorageValuesLastOneRun(t *testing.T) {
	h, s := pilot(t, "")
	setAll(h, s)
	h.OK(h.Reload("pilot"))
	h.Replies(changed, "pilot.show")
	h.Start().Replies(defaults, "pilot.show")
}

func TestValuesOutlastAMistakenDeclaration(t *testing.T) {
	h, s := pilot(t, t.TempDir())
	setAll(h, s)
	redeclare(t, h, "[settings]\ngod = string\nspeed = int default 2 max 6\nmode = enum(easy)")
	h.Expect(
		"[settings] pilot.god: the kept value does not fit (it was saved as bool, the setting is string now); the default applies",
		"[settings] pilot.speed: the kept value does not fit (7 is above max 6); the default applies",
		"[settings] pilot.mode: the kept value does not fit ('hard' is not one of easy); the default applies")
	if speed := s.Pages()[0].Entries[1].Value; speed.Int != 2 {
		t.Errorf("speed is %v", speed)
	}
	redeclare(t, h, declared).Replies(changed, "pilot.show")
}

func TestChoosingTheDefaultIsSaved(t *testing.T) {
	h, s := pilot(t, t.TempDir())
	h.OK(s.Set("pilot", "speed", "7"))
	redeclare(t, h, "[settings]\nspeed = int default 2 max 6\nfov = float default 60")
	h.OK(s.Set("pilot", "speed", "2"))
	h.OK(s.Set("pilot", "fov", "60"))
	redeclare(t, h, declared).Replies("OK 0 2 60 Pilot easy", "pilot.show")
}

func TestOnlyRealChangesAreAnnounced(t *testing.T) {
	h, s := pilot(t, t.TempDir())
	h.Expect("pilot 1 native loaded\n")
	h.OK(s.Set("pilot", "speed", "5"))
	for _, bad := range [][4]string{
		{"pilot", "speed", "11", "pilot.speed: 11 is above max 10"},
		{"pilot", "god", "yes", "pilot.god: 'yes' is not true or false"},
		{"pilot", "sped", "1", "pilot has no setting 'sped'; it declares god, speed, fov, nick, mode"},
		{"nobody", "speed", "1", "no plugin 'nobody' is loaded"},
	} {
		if err := s.Set(bad[0], bad[1], bad[2]); err == nil || err.Error() != bad[3] {
			t.Errorf("got %v, want %s", err, bad[3])
		}
	}
	offThread := make(chan error)
	go func() { offThread <- s.Set("pilot", "speed", "1") }()
	if err := <-offThread; !errors.Is(err, sco.ErrWrongThread) {
		t.Errorf("from another thread: %v", err)
	}
	h.OK(s.Set("pilot", "speed", "6"))
	if got := h.Logged(); got != "[pilot] pilot.speed changed; speed is 6\n" {
		t.Errorf("logged %q", got)
	}
}

// A value saved inside the plugin's transaction could be rolled back with it.
func TestFailedSaveChangesNothing(t *testing.T) {
	h, s := pilot(t, t.TempDir())
	h.Replies("OK", "pilot.begin")
	if err := s.Set("pilot", "speed", "6"); err == nil || !strings.Contains(err.Error(), "transaction") {
		t.Errorf("got %v", err)
	}
	h.Replies(defaults, "pilot.show")
}

func TestPages(t *testing.T) {
	h, s := pilot(t, "")
	h.Builtin("plain", func(*scoapi.API) error { return nil }).Start()
	h.OK(s.Set("pilot", "speed", "2"))
	pages := s.Pages()
	e := pages[0].Entries[1]
	if got := fmt.Sprintln(len(pages), pages[0].Title, e.Label, e.Min, e.Max, e.Default, e.Value); got != "1 The pilot Walk speed 1 10 5 2\n" {
		t.Errorf("got %s", got)
	}
	redeclare(t, h, "[settings]\n\nspeed = int default 11 max 10")
	h.Expect("refused pilot: plugin.ini: line 9: setting 'speed': default 11 is above max 10")
	if pages := s.Pages(); pages != nil {
		t.Errorf("a refused plugin has %v", pages)
	}
}
