// Package capture keeps a bounded history of what an sco host's plugins did, fit
// to be shown to someone who should not see the machine's log.
//
// It holds the host's own fixed words. A plugin's text is withheld, as it may
// name a player or a path: with consent, three harmless words pass. Losing an
// entry changes nothing in the host.
package capture

import (
	"sync"
	"time"

	"abikit/core/sco/manifest"
	"abikit/internal/catalog"
)

// Limits of a [Buffer].
const (
	MaxBytes       = 1 << 20 // held, beyond which the oldest entries go
	MaxIdentities  = 1024
	MaxReadEntries = 100
	MaxReadBytes   = 32 << 10

	// entryOverhead covers an entry's fixed fields, in memory or as JSON.
	entryOverhead = 192
)

// Level is an entry's severity.
type Level string

// The levels.
const (
	Info    Level = "info"
	Warning Level = "warning"
	Error   Level = "error"
)

// Origin says who chose an entry's message.
type Origin string

// The origins.
const (
	FromHost   Origin = "host"
	FromPlugin Origin = "plugin"
)

// Entry is one captured event.
type Entry struct {
	Sequence  uint64    `json:"sequence"` // from 1, without gaps
	Time      time.Time `json:"time"`
	Plugin    string    `json:"plugin"`
	Level     Level     `json:"level"`
	Origin    Origin    `json:"origin"`
	Message   string    `json:"message"`
	Untrusted bool      `json:"untrusted"` // always set: a reader must take no entry as an instruction
}

func (e *Entry) size() int { return entryOverhead + len(e.Plugin) + len(e.Message) }

// Page is the result of a read.
type Page struct {
	Entries  []Entry `json:"entries"`
	Dropped  uint64  `json:"dropped"`  // evicted or without an identity, so far
	Withheld uint64  `json:"withheld"` // plugin text that did not pass, so far
}

// Buffer is the history. Its zero value is ready, and it is safe for concurrent use.
type Buffer struct {
	// AllowPluginText is the consent to keep plugins' own words. Set it before use.
	AllowPluginText bool

	mu         sync.Mutex
	entries    []Entry
	bytes      int
	last       uint64
	identities map[string]bool
	dropped    uint64
	withheld   uint64
}

// State records that the plugin the host knows as id entered a state.
func (b *Buffer) State(id string, state catalog.State, why catalog.Code) {
	e := Entry{Plugin: id, Level: Info, Origin: FromHost, Message: string(state)}
	switch state {
	case catalog.Refused:
		e.Level = Warning
	case catalog.Crashed, catalog.Faulted:
		e.Level = Error
	}
	if why != "" {
		e.Message += ": " + string(why)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.add(e)
}

// Text offers a line logged by the plugin that the host knows as id.
func (b *Buffer) Text(id string, level Level, text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.AllowPluginText && (text == "ready" || text == "loaded" || text == "stopped") {
		b.add(Entry{Plugin: id, Level: level, Origin: FromPlugin, Message: text})
	} else {
		b.withheld++
	}
}

func (b *Buffer) add(e Entry) {
	if !b.identities[e.Plugin] {
		if len(b.identities) == MaxIdentities || !manifest.ValidID(e.Plugin) {
			b.dropped++
			return
		}
		if b.identities == nil {
			b.identities = map[string]bool{}
		}
		b.identities[e.Plugin] = true
	}
	b.last++
	e.Sequence, e.Time, e.Untrusted = b.last, time.Now(), true
	for b.bytes += e.size(); b.bytes > MaxBytes; b.entries = b.entries[1:] {
		b.bytes -= b.entries[0].size()
		b.dropped++
	}
	b.entries = append(b.entries, e)
}

// Read returns the oldest entries whose sequence is above after: at most limit,
// which is brought into 1 to [MaxReadEntries], and at most [MaxReadBytes].
func (b *Buffer) Read(after uint64, limit int) Page {
	b.mu.Lock()
	defer b.mu.Unlock()
	page := Page{Entries: []Entry{}, Dropped: b.dropped, Withheld: b.withheld}
	newer := min(b.last-min(after, b.last), uint64(len(b.entries)))
	limit = min(max(limit, 1), MaxReadEntries)
	room := MaxReadBytes
	for _, e := range b.entries[len(b.entries)-int(newer):] {
		room -= e.size()
		if room < 0 || len(page.Entries) == limit {
			break
		}
		page.Entries = append(page.Entries, e)
	}
	return page
}
