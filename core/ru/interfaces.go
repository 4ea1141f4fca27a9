package ru

import (
	"abikit/core"
	"abikit/sdk/go/cabi"
)

// published is a table that other plugins may look up. The host's own has no owner.
type published struct {
	holding
	version uint32
	table   cabi.Address
}

func (h api) ProvideInterface(self *Plugin, name string, version uint32, table cabi.Address) bool {
	key := Registration{Interface, name}
	old := h.interfaces[name]
	switch {
	case name == "":
		self.refuse(key, "the name is empty")
	case !self.within(len(name), maxInterfaceName, "bytes in an interface's name"), old == nil && !self.mayRegister():
	case old == nil:
		fresh := &published{holding{Registration: key, owner: self}, version, table}
		h.interfaces[name] = fresh
		h.hold(&fresh.holding, func() { delete(h.interfaces, name) })
		return true
	case old.owner == self:
		old.version, old.table = version, table
		return true
	case old.owner == nil:
		self.refuse(key, "the name is reserved")
	default:
		self.refuse(key, "the name is taken by "+old.owner.name)
	}
	return false
}

func (h api) GetInterface(self *Plugin, name string, minVersion uint32) cabi.Address {
	i := h.interfaces[name]
	if i == nil || i.version < minVersion || i.owner != nil && !i.live() {
		if h.options.Checks.Traced {
			self.life.Trace(core.Sought, Registration{Interface, name}.String())
		}
		return 0
	}
	if i.owner != nil {
		i.owner.life.Trace(core.Reached, i.where)
	}
	return i.table
}
