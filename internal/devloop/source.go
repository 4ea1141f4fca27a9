package devloop

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"abikit/internal/build"
	"abikit/internal/scratch"
	"abikit/internal/textlog"
	"abikit/internal/watch"
)

// sourceQuiet is how long sources must be left alone. It can be short, since a build
// of a half-written file only fails, and the next write starts another.
const sourceQuiet = 40 * time.Millisecond

// source builds a folder of sources into a plugins folder of its own.
type source struct {
	dir     string
	plugins *scratch.Temp
	log     *textlog.Log // for lines as they are, which editors and terminals can follow

	cancel   context.CancelFunc
	watching sync.WaitGroup

	mu      sync.Mutex
	changed []string
}

// openSource makes the first build. If watching, one that fails is no error, and each
// save starts another, away from the game thread.
func openSource(dir string, watching bool, output io.Writer) (s *source, err error) {
	s = &source{dir: dir, log: textlog.New(output, "")}
	s.plugins, err = scratch.Dir("")
	if err != nil {
		return nil, err
	}
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(context.Background())
	if watching {
		err = s.watch(ctx)
	} else {
		_, err = build.Plugin(ctx, dir, build.Options{Out: s.plugins.Path, Scratch: true, Log: os.Stderr})
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *source) watch(ctx context.Context) error {
	// It starts before the first build, so that a save during that is not missed.
	watcher, err := watch.New(s.dir, sourceQuiet, build.Skips)
	if err != nil {
		return err
	}
	if _, err := s.build(ctx); errors.Is(err, build.ErrFailed) {
		s.log.Print(prefix, err.Error(), "; save a file to try again")
	} else if err != nil {
		return errors.Join(err, watcher.Close())
	}
	s.watching.Go(func() {
		defer watcher.Close()
		for poll := time.Tick(sourceQuiet / 4); ctx.Err() == nil; <-poll {
			paths, err := watcher.Settled()
			if err != nil {
				s.log.Print(prefix, "cannot watch: ", err.Error())
			}
			if slices.ContainsFunc(paths, build.Reads) {
				s.rebuild(ctx)
			}
		}
	})
	return nil
}

func (s *source) rebuild(ctx context.Context) {
	s.log.Print(prefix, "building ", s.dir)
	began := time.Now()
	switch result, err := s.build(ctx); {
	case ctx.Err() != nil:
	case err != nil:
		s.logLines(prefix + err.Error() + "; nothing was reloaded")
	case result.Changed == nil:
		s.log.Print(prefix, "nothing changed")
	default:
		s.log.Printf("%sbuilt in %v", prefix, time.Since(began).Round(time.Millisecond))
		s.mu.Lock()
		defer s.mu.Unlock()
		s.changed = append(s.changed, result.Changed...)
	}
}

func (s *source) build(ctx context.Context) (*build.Result, error) {
	var messages bytes.Buffer
	result, err := build.Plugin(ctx, s.dir, build.Options{Out: s.plugins.Path, Scratch: true, Log: &messages})
	s.logLines(messages.String())
	return result, err
}

func (s *source) logLines(text string) {
	for line := range strings.Lines(text) {
		s.log.Print(strings.TrimRight(line, "\r\n"))
	}
}

// settled returns the files that builds have replaced since the last call.
func (s *source) settled() (paths []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths, s.changed = s.changed, nil
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// close stops any build, and removes the plugins folder.
func (s *source) close() error {
	s.cancel()
	s.watching.Wait()
	s.plugins.Remove() // Windows keeps the file of a library that stays mapped
	return nil
}
