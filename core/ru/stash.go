package ru

import "bytes"

// stash is what one plugin keeps across its loads. Values are replaced, never edited.
type stash struct {
	values map[string][]byte
	size   int // of the keys and values
}

func (h api) StashPut(self *Plugin, key string, data []byte) bool {
	s := h.stashes[self.name]
	keys, size := len(s.values), s.size
	if old, found := s.values[key]; found {
		keys, size = keys-1, size-len(key)-len(old)
	}
	switch {
	case key == "":
		return false
	case len(data) == 0:
		delete(s.values, key)
	case !self.within(len(key), maxStashKey, "bytes in a stash key"),
		!self.within(keys+1, maxStashKeys, "keys in the stash"),
		!self.within(size+len(key)+len(data), maxStashSize, "bytes in the stash"):
		return false
	default:
		if s.values == nil {
			s.values = map[string][]byte{}
		}
		s.values[key], size = bytes.Clone(data), size+len(key)+len(data)
	}
	h.stashes[self.name] = stash{s.values, size}
	return true
}

func (h api) StashGet(self *Plugin, key string) ([]byte, bool) {
	data, ok := h.stashes[self.name].values[key]
	return data, ok
}
