package settings

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"abikit/core/sco"
	"abikit/core/sco/manifest"
	"abikit/core/sco/scohost"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// Keeper keeps values between runs, among each plugin's own keys. A
// *storage.Service is one.
type Keeper interface {
	Get(p *sco.Plugin, key string) (data []byte, found bool, err error)
	Put(p *sco.Plugin, key string, data []byte) error
}

// memory is the Keeper of a host without storage. It carries values over a reload.
type memory map[[2]string][]byte

func (m memory) Get(p *sco.Plugin, key string) (data []byte, found bool, err error) {
	data, found = m[[2]string{p.ID(), key}]
	return data, found, nil
}

func (m memory) Put(p *sco.Plugin, key string, data []byte) error {
	m[[2]string{p.ID(), key}] = data
	return nil
}

const keyPrefix = "sco.settings."

// Service is the [sco.Extension] that publishes sco.settings, for one host at a time.
type Service struct {
	keeper Keeper
	host   *sco.Host

	mu    sync.RWMutex
	pages map[*sco.Plugin]*page
}

// Page is the settings of one plugin, for a menu to draw.
type Page struct {
	Plugin  string // its id
	Title   string // its name
	Entries []Entry
}

// Entry is a setting and its current value.
type Entry struct {
	Setting
	Value Value
}

// New returns a service whose values are kept by keeper, which must come before
// it among the host's extensions. With nil, values last until the host stops.
func New(keeper Keeper) *Service {
	if keeper == nil {
		keeper = memory{}
	}
	return &Service{keeper: keeper, pages: map[*sco.Plugin]*page{}}
}

// Open implements [sco.Extension].
func (s *Service) Open(h *sco.Host) (sco.Hooks, error) {
	table, err := scohost.NewSettingsV1Table[sco.Plugin](h.Binding(), api{s})
	if err != nil {
		return sco.Hooks{}, err
	}
	s.host = h
	return sco.Hooks{
		Vet: func(m *manifest.Manifest) error {
			_, err := Parse(m.Settings)
			return err
		},
		Prepare: s.declare,
		Release: func(p *sco.Plugin) { s.change(func() { delete(s.pages, p) }) },
		Close: func() error {
			s.change(func() { clear(s.pages) })
			if values, ok := s.keeper.(memory); ok {
				clear(values)
			}
			return nil
		},
	}, h.Publish(scoapi.SettingsName, scoapi.SettingsVersion1_0, table.Shared())
}

func (s *Service) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
}

func (s *Service) declare(p *sco.Plugin) error {
	declared, err := Parse(p.Manifest().Settings)
	if err != nil {
		return err
	}
	pg := &page{Page: Page{Plugin: p.ID(), Title: p.Manifest().Name}, owner: p}
	for _, setting := range declared {
		pg.Entries = append(pg.Entries, Entry{setting, setting.Default})
	}
	for i := range pg.Entries {
		if err := s.restore(p, &pg.Entries[i]); err != nil {
			s.host.Logf("[settings] %s: kept values cannot be read (%v); the defaults apply", p.ID(), err)
			break
		}
	}
	s.change(func() { s.pages[p] = pg })
	return nil
}

// restore gives e its kept value, if that fits. One that does not stays kept,
// since the declaration may be the one at fault.
func (s *Service) restore(p *sco.Plugin, e *Entry) error {
	kept, found, err := s.keeper.Get(p, keyPrefix+e.Name)
	if !found {
		return err
	}
	v, err := e.decode(string(kept))
	if err == nil {
		e.Value = v
		return nil
	}
	s.host.Logf("[settings] %s.%s: the kept value does not fit (%v); the default applies", p.ID(), e.Name, err)
	return nil
}

func (v Value) encode() []byte { return []byte(string(v.Type) + ":" + v.String()) }

func (s *Setting) decode(kept string) (Value, error) {
	kind, text, ok := strings.Cut(kept, ":")
	switch {
	case !ok || !slices.Contains([]Type{Bool, Int, Float, String, Enum}, Type(kind)):
		return Value{}, fmt.Errorf("%s is not type:value", manifest.Quote(kept))
	case Type(kind) != s.Type:
		return Value{}, fmt.Errorf("it was saved as %s, the setting is %s now", kind, s.Type)
	}
	return s.Parse(text)
}

// Pages returns a copy of the settings of each loaded plugin that has any, by id.
func (s *Service) Pages() []Page {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var all []Page
	for _, pg := range s.pages {
		if len(pg.Entries) > 0 {
			all = append(all, Page{pg.Plugin, pg.Title, slices.Clone(pg.Entries)})
		}
	}
	slices.SortFunc(all, func(a, b Page) int { return strings.Compare(a.Plugin, b.Plugin) })
	return all
}

// Set gives a setting the value that text spells, keeps it, and raises
// settings.changed if it is new. After an error the value is as it was. Set
// belongs on the game thread.
func (s *Service) Set(plugin, name, text string) error {
	if s.host == nil || !s.host.OnGameThread() {
		return sco.ErrWrongThread
	}
	// Only this thread writes, so it reads without the lock.
	pg := s.pageOf(plugin)
	if pg == nil {
		return fmt.Errorf("no plugin %s is loaded", manifest.Quote(plugin))
	}
	e := pg.find(name)
	if e == nil {
		return &misread{page: pg, name: name}
	}
	v, err := e.Parse(text)
	if err != nil {
		return fmt.Errorf("%s.%s: %w", plugin, name, err)
	}
	// Even the value in force is saved: it may be a default, with another value kept or none.
	if err := s.keeper.Put(pg.owner, keyPrefix+name, v.encode()); err != nil {
		return fmt.Errorf("%s.%s cannot be saved: %w", plugin, name, err)
	}
	if v == e.Value {
		return nil
	}
	s.change(func() { e.Value = v })
	event := cabi.Borrow()
	defer event.Return()
	return s.host.Raise(scoapi.SettingsChangedEvent, (&scoapi.SettingsChanged{Plugin: plugin, Name: name}).Encode(event))
}

func (s *Service) pageOf(plugin string) *page {
	for p, pg := range s.pages {
		if p.ID() == plugin {
			return pg
		}
	}
	return nil
}
