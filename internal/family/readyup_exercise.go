package family

import (
	"cmp"
	"path/filepath"
	"strconv"

	"abikit/core"
	"abikit/core/ru"
	"abikit/core/sim"
	"abikit/internal/lists"
	"abikit/internal/trial"
)

// The default exercise's players: an admin, and one who is not.
const (
	connectAdmin  = "/connect 0 76561198000000001 Alice"
	connectPlayer = "/connect 1 76561198000000002 Bob"
	playerID      = 76561198000000002
)

type readyUpDriver struct{ *trial.Session }

func (r readyUpDriver) Configure(o *sim.Options) error {
	r.Watch(strconv.Itoa(ru.AbsentUserID), trial.Event{Kind: trial.NewerField, Subject: "ru_player.userid", Version: ru.UserIDSince})
	o.RU = ru.Options{
		ConfigDir: filepath.Join(r.Work, trial.ConfigDir),
		Version:   r.Version,
		Checks:    r.Checks(),
		OnEvent:   r.Heard,
	}
	return nil
}

func (r readyUpDriver) status() ru.PluginStatus {
	return lists.Find(r.Server.RU().Plugins(), func(p ru.PluginStatus) bool { return p.Name == r.Name })
}

func (r readyUpDriver) Describe() {
	if p := r.status(); p.API.Major != 0 {
		r.Add(trial.Event{Kind: trial.Described, Subject: p.Version, Version: p.API})
	}
}

// Exercise plays a short match that raises every lifecycle event, and sets off
// each registration in the middle of it.
func (r readyUpDriver) Exercise() {
	r.Do("/map de_dust2", connectAdmin, connectPlayer, "/connect 2 0 Bot", "/admin 0", "/team 0 ct", "/team 1 t",
		"/event match_start", "/event round_start", "/logline World triggered \"Round_Start\"")
	for _, registration := range r.status().Registrations {
		if registration.Kind == ru.AdminProvider {
			r.askFromAnotherThread()
		}
		if lines := triggers(registration); lines != nil {
			r.Server.Do(connectAdmin) // in case the last command kicked them
			r.Server.Do(connectPlayer)
			r.Do(lines...)
		}
	}
	r.Note(trial.Step, "running its self-test")
	for _, check := range r.Server.RU().SelfTest() {
		if check.Plugin == r.Name && check.Status == "FAIL" && !r.Has(core.Crashed) {
			r.Add(trial.Event{Kind: trial.SelfCheckFailed, Subject: "the self-test " + check.Name, Detail: cmp.Or(check.Detail, "FAIL")})
		}
	}
	r.Do("/pause", "/resume", "/event round_end winner=3", "/disconnect 2", "/disconnect 1", "/disconnect 0")
}

// triggers returns the lines that set off a registration that has a name.
func triggers(r ru.Registration) []string {
	withAndWithout := func(starts ...string) (lines []string) {
		for _, start := range starts {
			lines = append(lines, start, start+" 1", start+" x")
		}
		return lines
	}
	switch r.Kind {
	case ru.ChatCommand:
		return withAndWithout("/say 0 "+r.Name, "/say 1 "+r.Name)
	case ru.ConsoleCommand, ru.ConsoleObserver:
		return withAndWithout(r.Name)
	case ru.Subcommand:
		return withAndWithout("ru "+r.Name, "/say 0 .ru "+r.Name, "/say 1 .ru "+r.Name)
	case ru.ClientFilter:
		return withAndWithout("/client 1 " + r.Name)
	case ru.RawEvent:
		return []string{"/event " + r.Name + " userid=1 attacker=0"}
	}
	return nil
}

// askFromAnotherThread calls the admin provider as another plugin's worker may.
func (r readyUpDriver) askFromAnotherThread() {
	r.Note(trial.Step, "answering as admin provider on another thread")
	answered := make(chan bool)
	go func() { answered <- r.Server.RU().IsAdmin(playerID) }()
	<-answered
}

func (r readyUpDriver) Reload() {
	r.Server.RU().Reload(r.Name)
	r.Server.Frame()
}

// Unload ends with the plugin loaded again, since a server that shuts down unloads
// it differently: without a game thread.
func (r readyUpDriver) Unload() {
	r.Server.RU().Unload(r.Name)
	r.Server.Frame()
	if len(r.Only) == 1 { // Other plugins may have threads too.
		r.CheckThreads()
	}
	if !r.Has(core.Crashed) && !r.Has(trial.ThreadsLeft) {
		r.Note(trial.Step, "loading again")
		r.Reload()
	}
}
