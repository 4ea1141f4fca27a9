package devloop

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"abikit/internal/build"
	"abikit/internal/family"
	"abikit/internal/scratch"
	"abikit/internal/textlog"
	"abikit/internal/watch"
)

// sourceQuiet is how long sources must be left alone. It can be short, since a build
// of a half-written file only fails, and the next write starts another.
const sourceQuiet = 40 * time.Millisecond

// rebuilder keeps a workspace built as its files change.
type rebuilder struct {
	workspace
	watcher *watch.Watcher
	log     *textlog.Log // for lines as they are, which editors and terminals can follow
}

// newRebuilder starts to watch before any build, so that a save during one is not missed.
func newRebuilder(o Options, output io.Writer, more ...string) *rebuilder {
	roots := slices.Concat(o.Paths, more)
	for i, root := range roots {
		roots[i] = absolute(root)
	}
	skip := func(dir string) bool {
		return build.Skips(dir) && family.OfFolder(dir) == nil || o.Sim.DataDir != "" && dir == absolute(o.Sim.DataDir)
	}
	return &rebuilder{workspace{paths: o.Paths, variant: o.Variant}, watch.New(sourceQuiet, skip, roots...), textlog.New(output, "")}
}

// next waits for files to change. It returns nil once ctx is done.
func (r *rebuilder) next(ctx context.Context) (changed []string) {
	for poll := time.Tick(sourceQuiet / 4); changed == nil && ctx.Err() == nil; <-poll {
		changed = r.watcher.Settled()
	}
	return changed
}

// rebuild logs the builds that the changed files call for, and reports whether there were any.
// With no changed files it makes the first.
func (r *rebuilder) rebuild(ctx context.Context, changed []string) (happened bool) {
	began, before := time.Now(), len(r.members)
	built, err := r.update(ctx, changed, func(m *member) {
		if changed != nil && build.IsSource(m.path) {
			r.log.As(textlog.Routine).Print(prefix, "building ", m.path)
		}
	})
	if ctx.Err() != nil {
		return false
	}
	for _, m := range built {
		r.watcher.Add(began, slices.Collect(maps.Keys(m.inputs))...)
		r.log.PrintText(m.log.String())
		m.log.Reset()
	}
	if err = errors.Join(err, r.failure()); err != nil && built != nil {
		r.complain(err, changed == nil)
	}
	return built != nil || len(r.members) != before || slices.ContainsFunc(changed, build.Reads)
}

func (r *rebuilder) complain(err error, first bool) {
	outcome := "; nothing was reloaded"
	if first || len(r.members) > 1 {
		outcome = "; save a file to try again"
	}
	r.log.As(textlog.Error).PrintText(prefix + err.Error() + outcome)
}

// plugins is a plugins folder that holds a workspace's builds.
type plugins struct {
	*scratch.Temp
	cancel   context.CancelFunc
	watching sync.WaitGroup

	mu      sync.Mutex
	changed []string
}

// openPlugins makes the first builds. If watching, one that fails is no error, and each
// save starts another, away from the game thread.
func openPlugins(o Options) (p *plugins, err error) {
	p = new(plugins)
	p.Temp, err = scratch.ForLibraries()
	if err != nil {
		return nil, err
	}
	var ctx context.Context
	ctx, p.cancel = context.WithCancel(context.Background())
	if o.Watch {
		err = p.watch(ctx, newRebuilder(o, o.Sim.Output))
	} else {
		err = p.fill(ctx, &workspace{paths: o.Paths, variant: o.Variant})
	}
	if err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

func (p *plugins) fill(ctx context.Context, w *workspace) error {
	built, err := w.update(ctx, nil, func(*member) {})
	for _, m := range built {
		m.log.WriteTo(os.Stderr)
	}
	if err := errors.Join(err, w.failure()); err != nil {
		return err
	}
	_, err = w.writeTo(p.Path)
	return err
}

func (w *workspace) writeTo(dir string) (changed []string, err error) {
	files, err := w.files()
	if err != nil {
		return nil, err
	}
	return files.Sync(dir)
}

func (p *plugins) watch(ctx context.Context, r *rebuilder) error {
	r.rebuild(ctx, nil)
	if _, err := r.writeTo(p.Path); err != nil {
		return errors.Join(err, r.watcher.Close())
	}
	p.watching.Go(func() {
		defer r.watcher.Close()
		for changed := r.next(ctx); changed != nil; changed = r.next(ctx) {
			if began := time.Now(); r.rebuild(ctx, changed) {
				p.replace(r, began)
			}
		}
	})
	return nil
}

func (p *plugins) replace(r *rebuilder, began time.Time) {
	switch changed, err := r.writeTo(p.Path); {
	case err != nil:
		r.complain(err, false)
	case changed != nil:
		r.log.As(textlog.Success).Printf("%sbuilt in %v", prefix, time.Since(began).Round(time.Millisecond))
		p.mu.Lock()
		defer p.mu.Unlock()
		p.changed = append(p.changed, changed...)
	case r.failure() == nil:
		r.log.Print(prefix, "nothing changed")
	}
}

// settled returns the files that builds have replaced since the last call.
func (p *plugins) settled() (paths []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	paths, p.changed = p.changed, nil
	slices.Sort(paths)
	return slices.Compact(paths)
}

// close stops any build, and removes the folder.
func (p *plugins) close() error {
	p.cancel()
	p.watching.Wait()
	p.Remove() // Windows keeps the file of a library that stays mapped
	return nil
}
