package ru

import (
	"bytes"

	"abikit/sdk/go/cabi"
)

// maxStashValue bounds one value, in bytes.
const maxStashValue = 1 << 20

// stashKey goes by the plugin's name, so that a value outlives the load that put it.
type stashKey struct{ plugin, key string }

func (h api) StashPut(self *Plugin, key string, data []byte) bool {
	switch {
	case key == "" || len(data) > maxStashValue:
		return false
	case len(data) == 0:
		delete(h.stash, stashKey{self.name, key})
	default:
		h.stash[stashKey{self.name, key}] = bytes.Clone(data)
	}
	return true
}

func (h api) StashGet(self *Plugin, key string) ([]byte, bool) {
	data, ok := h.stash[stashKey{self.name, key}]
	return data, ok
}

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
		h.refuse(self, key, "the name is empty")
	case old == nil:
		fresh := &published{holding{Registration: key, owner: self}, version, table}
		h.interfaces[name] = fresh
		h.hold(&fresh.holding, func() { delete(h.interfaces, name) })
		return true
	case old.owner == self:
		old.version, old.table = version, table
		return true
	case old.owner == nil:
		h.refuse(self, key, "the name is reserved")
	default:
		h.refuse(self, key, "the name is taken by "+old.owner.name)
	}
	return false
}

func (h api) GetInterface(_ *Plugin, name string, minVersion uint32) cabi.Address {
	if i := h.interfaces[name]; i != nil && i.version >= minVersion && (i.owner == nil || i.live()) {
		return i.table
	}
	return 0
}
