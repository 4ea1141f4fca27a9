package storage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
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
	s := &Service{dir: filepath.Join(dataDir, "storage"), opts: opts.withDefaults()}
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
			db := &database{path: filepath.Join(dir, p.ID()+".db"), opts: s.opts, logf: func(format string, args ...any) {
				h.Logf("[storage] %s: %s", p.ID(), fmt.Sprintf(format, args...))
			}}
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
	if _, err := os.Lstat(db.path); errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	err = db.get(key, func(lent []byte) { data = bytes.Clone(lent) })
	if err == errNotFound {
		return nil, false, nil
	}
	return data, err == nil, err
}

// Put writes one of a plugin's keys on the host's behalf, and returns once it is
// on disk. So it fails while the plugin has a transaction open.
func (s *Service) Put(p *sco.Plugin, key string, data []byte) error {
	db := s.of(p)
	return db.call(func() error {
		if db.txn != autocommit {
			return errors.New("the plugin has a transaction open; try again when it has ended")
		}
		_, err := db.write(upsertValue, text(key), blob(data))
		return err
	})
}

// Tentatively is for a script runtime, whose one call of a script is several of
// the table and can fail after the first. What the plugin's next query writes is
// kept only if end is then called with true and succeeds. Until end, the plugin
// may do nothing but read that query's rows. Later calls of end do nothing.
func (s *Service) Tentatively(p *sco.Plugin) (end func(keep bool) error) { return s.of(p).holdWrite() }
