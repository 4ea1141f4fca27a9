package trial

import (
	"cmp"
	"path/filepath"
	"slices"

	"abikit/core/ru"
	"abikit/core/sim"
)

// The default exercise's players: an admin, and one who is not.
const (
	connectAdmin  = "/connect 0 76561198000000001 Alice"
	connectPlayer = "/connect 1 76561198000000002 Bob"
	playerID      = 76561198000000002
)

type readyUp struct{ *session }

func (r readyUp) configure(o *sim.Options) {
	o.Path = filepath.Join(r.Plugins, ru.FileName(r.Name))
	o.RU = ru.Options{
		ConfigDir: filepath.Join(r.Work, ConfigDir),
		Version:   r.Core,
		Checks:    r.checks(),
		OnEvent:   r.heard,
	}
}

func (r readyUp) status() ru.PluginStatus {
	all := r.server.RU().Plugins()
	if i := slices.IndexFunc(all, func(p ru.PluginStatus) bool { return p.Name == r.Name }); i >= 0 {
		return all[i]
	}
	return ru.PluginStatus{State: ru.Refused, Reason: "the host did not find it"}
}

func (r readyUp) running() bool {
	p := r.status()
	described := p.API.Major != 0
	if described {
		r.add(Event{Kind: Described, Subject: p.Version, Version: p.API})
	}
	switch {
	case p.State == ru.Loaded || p.State == ru.Crashed:
	case described && r.Core.Admit(p.API) != nil:
		r.note(Gated, p.Reason)
	default:
		r.note(Refused, cmp.Or(p.Reason, "it unloaded itself"))
	}
	return p.State == ru.Loaded
}

// exercise plays a short match that raises every lifecycle event, and sets off
// each registration in the middle of it.
func (r readyUp) exercise() {
	r.do("/map de_dust2", connectAdmin, connectPlayer, "/connect 2 0 Bot", "/admin 0", "/team 0 ct", "/team 1 t",
		"/event match_start", "/event round_start", "/logline World triggered \"Round_Start\"")
	for _, registration := range r.status().Registrations {
		if registration.Kind == ru.AdminProvider {
			r.askFromAnotherThread()
		}
		if lines := triggers(registration); lines != nil {
			r.server.Do(connectAdmin) // in case the last command kicked them
			r.server.Do(connectPlayer)
			r.do(lines...)
		}
	}
	r.note(Step, "running its self-test")
	for _, check := range r.server.RU().SelfTest() {
		if check.Plugin == r.Name && check.Status == "FAIL" && !r.has(Crashed) {
			r.add(Event{Kind: SelfCheckFailed, Subject: "the self-test " + check.Name, Detail: cmp.Or(check.Detail, "FAIL")})
		}
	}
	r.do("/pause", "/resume", "/event round_end winner=3", "/disconnect 2", "/disconnect 1", "/disconnect 0")
}

// triggers returns the lines that set off a registration that has a name.
func triggers(r ru.Registration) []string {
	withAndWithout := func(lines ...string) []string { return append(lines, lines[0]+" 1") }
	switch r.Kind {
	case ru.ChatCommand:
		return withAndWithout("/say 0 "+r.Name, "/say 1 "+r.Name)
	case ru.ConsoleCommand, ru.ConsoleObserver:
		return withAndWithout(r.Name)
	case ru.Subcommand:
		return withAndWithout("ru "+r.Name, "/say 0 .ru "+r.Name)
	case ru.ClientFilter:
		return withAndWithout("/client 1 " + r.Name)
	case ru.RawEvent:
		return []string{"/event " + r.Name + " userid=1 attacker=0"}
	}
	return nil
}

// askFromAnotherThread calls the admin provider as another plugin's worker may.
func (r readyUp) askFromAnotherThread() {
	r.note(Step, "answering as admin provider on another thread")
	answered := make(chan bool)
	go func() { answered <- r.server.RU().IsAdmin(playerID) }()
	<-answered
}

func (r readyUp) reload() {
	r.server.RU().Reload(r.Name)
	r.server.Frame()
	if p := r.status(); p.State == ru.Refused {
		r.note(ReloadFailed, p.Reason)
	}
}

// unload ends with the plugin loaded again, since a server that shuts down unloads
// it differently: without a game thread.
func (r readyUp) unload() {
	r.server.RU().Unload(r.Name)
	r.server.Frame()
	if r.checkThreads(); !r.has(Crashed) && !r.has(ThreadsLeft) {
		r.note(Step, "loading again")
		r.reload()
	}
}
