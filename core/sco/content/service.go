package content

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"abikit/core/sco"
	"abikit/core/sco/scohost"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// Service is an [Index] that also publishes sco.content, for one host at a time. Give it
// to the host both as its Packs and among its Extensions. The zero value is ready.
//
// It copies a pack's lists and scripts when the pack loads. Indexing the pack again leaves that copy alone.
type Service struct {
	Index

	// The game thread's own.
	copies map[string][]*file // by pack
	byID   map[uint64]*file
	byKind map[scoapi.ContentKind][]*file // by pack, and then by name
	bytes  int
}

type file struct {
	scoapi.ContentItem
	data []byte
}

var servedKinds = map[Kind]scoapi.ContentKind{List: scoapi.ContentList, Script: scoapi.ContentScript, Scom: scoapi.ContentScript}

// lastID keeps an id from one host from naming a file of the next.
var lastID atomic.Uint64

// Open implements [sco.Extension].
func (s *Service) Open(h *sco.Host) (sco.Hooks, error) {
	table, err := scohost.NewContentV1Table[sco.Plugin](h.Binding(), api{s, h})
	if err != nil {
		return sco.Hooks{}, err
	}
	return sco.Hooks{}, h.Publish(scoapi.ContentName, scoapi.ContentVersion1_0, table.Shared())
}

// Add indexes a pack and, unless it has one already, takes a copy. A pack that does not fit is refused whole.
func (s *Service) Add(id, dir string) error {
	if err := s.Index.Add(id, dir); err != nil {
		return err
	}
	if _, copied := s.copies[id]; copied {
		return nil
	}
	files, err := s.copyPack(id)
	if err != nil {
		s.Index.Remove(id)
		return fmt.Errorf("content snapshot refused: %w", err)
	}
	if s.copies == nil {
		s.copies = map[string][]*file{}
	}
	s.copies[id] = files
	s.arrange()
	return nil
}

// Remove forgets a pack and its copy.
func (s *Service) Remove(id string) {
	s.Index.Remove(id)
	delete(s.copies, id)
	s.arrange()
}

func (s *Service) arrange() {
	s.byID, s.byKind, s.bytes = map[uint64]*file{}, map[scoapi.ContentKind][]*file{}, 0
	for _, pack := range slices.Sorted(maps.Keys(s.copies)) {
		for _, f := range s.copies[pack] {
			s.byID[f.ID], s.byKind[f.Kind] = f, append(s.byKind[f.Kind], f)
			s.bytes += len(f.data)
		}
	}
}

func (s *Service) copyPack(id string) (files []*file, err error) {
	bytes := s.bytes
	for _, item := range s.FromPlugin(id) {
		kind, served := servedKinds[item.Kind]
		if !served {
			continue
		}
		data, err := read(item)
		bytes += len(data)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", item.Name, err)
		case len(s.byID)+len(files) == scoapi.ContentMaxItems:
			return nil, fmt.Errorf("all packs together may have %d lists and scripts", scoapi.ContentMaxItems)
		case bytes > scoapi.ContentMaxTotalBytes:
			return nil, fmt.Errorf("all packs together may have %d MiB of lists and scripts", scoapi.ContentMaxTotalBytes>>20)
		}
		files = append(files, &file{scoapi.ContentItem{Kind: kind, ID: lastID.Add(1), Pack: id, Name: item.Name}, data})
	}
	return files, nil
}

func read(item Item) ([]byte, error) {
	if len(item.Name) > scoapi.ContentMaxNameBytes || strings.ContainsAny(item.Name, `\:`) {
		return nil, fmt.Errorf(`a name may have %d bytes, and no backslash or colon`, scoapi.ContentMaxNameBytes)
	}
	f, err := os.Open(item.Path)
	if err != nil {
		return nil, errors.Unwrap(err) // without the path
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, scoapi.ContentMaxFileBytes+1))
	if len(data) > scoapi.ContentMaxFileBytes {
		return nil, fmt.Errorf("a file may have %d MiB", scoapi.ContentMaxFileBytes>>20)
	}
	return data, err
}

// api implements sco_content_v1.
type api struct {
	service *Service
	host    *sco.Host
}

func (a api) Item(_ *sco.Plugin, kind scoapi.ContentKind, ordinal uint32) (item scoapi.ContentItem, err error) {
	switch files := a.service.byKind[kind]; {
	case a.host.Closing():
		return item, scoapi.Unavailable
	case kind != scoapi.ContentList && kind != scoapi.ContentScript:
		return item, scoapi.BadArg
	case int(ordinal) >= len(files):
		return item, scoapi.NotFound
	default:
		return files[ordinal].ContentItem, nil
	}
}

func (a api) Read(_ *sco.Plugin, id uint64, out cabi.Buffer[uint32]) error {
	switch f := a.service.byID[id]; {
	case a.host.Closing():
		return scoapi.Unavailable
	case f == nil:
		return scoapi.NotFound
	case !out.Put(f.data):
		return scoapi.TooMany
	}
	return nil
}
