package storage

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"sync/atomic"

	"abikit/core/sco"
	"abikit/core/sco/scohost"
	"abikit/sdk/go/scoapi"
)

// Service is the [sco.Extension] that publishes sco.storage, for one host at a time.
type Service struct {
	dir  string
	opts Options
	open atomic.Pointer[databases] // replaced by the game thread, read by any
}

type databases map[*sco.Plugin]*database

// New returns a service that keeps each plugin's data in dataDir/storage/<id>.db.
// Nothing is created until a plugin uses it.
func New(dataDir string, opts Options) *Service {
	s := &Service{dir: filepath.Join(dataDir, "storage"), opts: opts}
	s.open.Store(&databases{})
	return s
}

// Open implements [sco.Extension].
func (s *Service) Open(h *sco.Host) (sco.Hooks, error) {
	// An absolute path survives a change of directory, and cannot be taken for a file: URI.
	dir, err := filepath.Abs(s.dir)
	if err != nil {
		return sco.Hooks{}, err
	}
	table, err := scohost.NewStorageV1Table[sco.Plugin](h.Binding(), api{s})
	if err != nil {
		return sco.Hooks{}, err
	}
	return sco.Hooks{
		Prepare: func(p *sco.Plugin) error {
			db := newDatabase(filepath.Join(dir, p.ID()+".db"), s.opts, func(err error) { h.Logf("[storage] %s: %v", p.ID(), err) })
			s.edit(func(all databases) { all[p] = db })
			return nil
		},
		Release: s.release,
		Close: func() error {
			for p := range *s.open.Load() {
				s.release(p)
			}
			return nil
		},
	}, h.Publish(scoapi.StorageName, scoapi.StorageVersion1_1, table.Shared())
}

func (s *Service) release(p *sco.Plugin) {
	s.of(p).close()
	s.edit(func(all databases) { delete(all, p) })
}

func (s *Service) edit(change func(databases)) {
	all := maps.Clone(*s.open.Load())
	change(all)
	s.open.Store(&all)
}

// gone stands for the database of a plugin that was released during its call.
var gone = &database{closed: true}

func (s *Service) of(p *sco.Plugin) *database {
	return cmp.Or((*s.open.Load())[p], gone)
}

// Get reads one of a plugin's keys on the host's behalf. It creates no file.
func (s *Service) Get(p *sco.Plugin, key string) (data []byte, found bool, err error) {
	db := s.of(p)
	if !db.exists() {
		return nil, false, nil
	}
	if err = db.get(key, func(lent []byte) { data = bytes.Clone(lent) }); err == errNotFound {
		return nil, false, nil
	}
	return data, err == nil, err
}

// Put writes one of a plugin's keys on the host's behalf, and returns once it is
// on disk. So it fails while the plugin has a transaction open.
func (s *Service) Put(p *sco.Plugin, key string, data []byte) error {
	return s.writeThrough(p, upsertValue, text(key), blob(data))
}

// Delete is like [Service.Put], and removes the key if it is there.
func (s *Service) Delete(p *sco.Plugin, key string) error {
	return s.writeThrough(p, deleteValue, text(key))
}

func (s *Service) writeThrough(p *sco.Plugin, which ownStatement, params ...value) error {
	db := s.of(p)
	return db.call(func() error {
		if db.txn != autocommit {
			return errors.New("the plugin has a transaction open; try again when it has ended")
		}
		return db.write(which, params...)
	})
}
