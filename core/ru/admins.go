package ru

import (
	"runtime"
	"slices"
	"sync"

	"abikit/core"
	"abikit/core/native"
	"abikit/internal/lists"
	"abikit/sdk/go/ruapi"
)

// admins is the plugins that say who is an admin. Any thread may ask them.
type admins struct {
	mu        sync.Mutex
	providers []*adminProvider       // replaced, never edited, so that it can be walked unlocked
	asking    map[native.Thread]bool // the threads that are inside a provider
}

type adminProvider struct {
	holding
	fn ruapi.AdminProviderFn
}

func (h api) SetAdminProvider(self *Plugin, fn ruapi.AdminProviderFn) bool {
	a := &h.admins
	if old := lists.Find(a.providers, func(p *adminProvider) bool { return p.owner == self }); old != nil {
		old.withdraw()
	}
	if fn.Func == 0 {
		return true
	}
	if !self.mayRegister() {
		return false
	}
	provider := &adminProvider{holding{Registration: Registration{Kind: AdminProvider}, owner: self}, fn}
	a.replace(append(slices.Clip(a.providers), provider))
	h.hold(&provider.holding, func() {
		a.replace(slices.DeleteFunc(slices.Clone(a.providers), func(p *adminProvider) bool { return p == provider }))
	})
	return true
}

func (a *admins) replace(providers []*adminProvider) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.providers = providers
}

// IsAdmin asks the game and then the plugins' admin providers, on the calling thread,
// and may block. Without a grant from one of them nobody is an admin.
func (h *Host) IsAdmin(steamID uint64) bool {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return api{h}.IsAdmin(nil, steamID)
}

func (h api) IsAdmin(self *Plugin, steamID uint64) bool {
	if steamID == 0 {
		return false
	}
	if h.game.IsAdmin != nil && h.game.IsAdmin(steamID) {
		return true
	}
	thread := native.CurrentThread()
	providers := h.admins.enter(thread)
	if len(providers) == 0 {
		return false
	}
	defer h.admins.leave(thread)
	return slices.ContainsFunc(providers, func(p *adminProvider) bool { return h.grants(p, self, steamID) })
}

// enter returns the providers to ask: none for a thread that is already inside one.
func (a *admins) enter(thread native.Thread) []*adminProvider {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.providers) == 0 || a.asking[thread] {
		return nil
	}
	a.asking[thread] = true
	return a.providers
}

func (a *admins) leave(thread native.Thread) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.asking, thread)
}

func (h *Host) grants(p *adminProvider, asker *Plugin, steamID uint64) (granted bool) {
	p.owner.life.Trace(core.Reached, AdminProvider.String())
	p.owner.life.Call(AdminProvider.String(), func() error {
		// A plugin that is unloading may be freeing its list, so only it may still ask.
		if p.gone.Load() || !p.owner.life.Running() && asker != p.owner {
			return nil
		}
		answer, err := p.fn.Call(h.link, steamID)
		granted = err == nil && answer > 0
		return err
	})
	return granted
}
