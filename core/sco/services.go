package sco

import (
	"fmt"
	"maps"
	"slices"

	"abikit/core"
	"abikit/core/sco/manifest"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

const (
	maxServices      = 4096
	serviceMinorBits = 16 // how a service's version is packed
)

// service is a published table, which the host never reads.
type service struct {
	owner   *Plugin // nil for the host
	version cabi.Version
	table   cabi.Address
	held    core.Registration
}

// Publish offers a table of the host's own, for as long as the host runs. name
// lies under a reserved id, as "sco.storage" does, and version is major<<16 | minor.
// Only what an [Extension] publishes while opening can satisfy a requires list.
func (h *Host) Publish(name string, version uint32, table cabi.Address) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case !manifest.ValidName(name) || !manifest.Reserved(manifest.Owner(name)):
		return fmt.Errorf("service %q: the host's services are dotted names under sco, host, menu or game", name)
	case table == 0:
		return fmt.Errorf("service %q has no table", name)
	case h.services[name] != nil:
		return fmt.Errorf("service %q is published already", name)
	}
	h.services[name] = &service{version: cabi.Unpack(version, serviceMinorBits), table: table}
	return nil
}

func (h *Host) isHostService(name string) bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	s := h.services[name]
	return s != nil && s.owner == nil
}

func (a api) ProvideService(self *Plugin, name string, version uint32, table cabi.Address) (err error) {
	defer self.reportRefusal("sco_api.provide_service", name, &err)
	if name != self.id && !self.mayRegister(name) {
		return errMalformed
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	held, err := a.admit(self, a.services[name] != nil, len(a.services) >= maxServices, func() { delete(a.services, name) })
	if err == nil {
		a.services[name] = &service{self, cabi.Unpack(version, serviceMinorBits), table, held}
		a.trace(self, core.Registered, "service", name)
	}
	return err
}

func (a api) ReleaseService(self *Plugin, name string) error {
	a.mu.RLock()
	s := a.services[name]
	a.mu.RUnlock()
	if s == nil || !self.life.Withdraw(s.held) {
		return scoapi.NotFound
	}
	return nil
}

func (a api) QueryService(name string, minVersion uint32) (cabi.Address, error) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	s := a.services[name]
	switch {
	case a.closed.Load():
		return 0, scoapi.Unavailable
	case s == nil:
		return 0, scoapi.NotFound
	case a.blocked(s), s.version.Admit(cabi.Unpack(minVersion, serviceMinorBits)) != nil:
		return 0, scoapi.Unavailable
	case s.owner != nil && !s.owner.handedOut.Load():
		s.owner.handedOut.Store(true)
	}
	a.trace(s.owner, core.Reached, "service", name)
	return s.table, nil
}

// blocked reports whether the provider is on its way out. It needs h.mu.
func (h *Host) blocked(s *service) bool {
	return s.owner != nil && (slices.Contains(h.leaving, s.owner) || !s.owner.life.Running())
}

// SetCapability turns a capability on or off. Plugins that required it stay
// loaded, while commands that name it follow at once.
func (h *Host) SetCapability(name string, on bool) error {
	if !manifest.ValidName(name) {
		return fmt.Errorf("capability %q: a name is at most %d bytes of [a-z0-9_] parts joined by dots", name, manifest.MaxDottedName)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	next := map[string]bool{}
	maps.Copy(next, *h.capabilities.Load()) // readers take no lock
	next[name] = on
	h.capabilities.Store(&next)
	return nil
}

// Has reports whether a capability is on.
func (h *Host) Has(capability string) bool { return (*h.capabilities.Load())[capability] }

// allows reports whether what needs capability, or nothing if it is empty, may run.
func (h *Host) allows(capability string) bool { return capability == "" || h.Has(capability) }
