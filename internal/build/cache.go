package build

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"abikit/internal/lazy"
	"abikit/internal/owned"
	"abikit/internal/scratch"
	"abikit/internal/sdk"
	"abikit/internal/spec"
)

const (
	// cacheFolder is the cache's place in the user's.
	cacheFolder = "abikit/build"
	// keepFor is how long the cache keeps what no build has used.
	keepFor = 7 * 24 * time.Hour
	// clockTick is the most that a file's time of change lags behind the clock.
	clockTick = 20 * time.Millisecond
)

// cache holds SDKs and objects. Builds share it without locks: entries arrive by
// rename, and are checked by content when they are used.
type cache struct {
	dir     string
	work    *scratch.Temp // this build's own folder
	began   time.Time
	digests sync.Map // of the files that this build has read, by path
}

// openCache first lets sources that were saved a moment ago age, so that their objects can be kept.
func openCache(sources []string) (c *cache, err error) {
	if slices.ContainsFunc(sources, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && time.Since(info.ModTime()) < clockTick
	}) {
		time.Sleep(clockTick)
	}
	c = &cache{}
	c.dir, err = os.UserCacheDir()
	if err == nil {
		c.dir = filepath.Join(c.dir, cacheFolder)
		os.MkdirAll(c.dir, 0o700) // a failure shows in the next step
		c.work, err = scratch.Dir(c.dir)
	}
	if err != nil { // nothing is kept, as for an account with no home
		c.work, err = scratch.Dir("")
		if err != nil {
			return nil, err
		}
		c.dir = c.work.Path
	}
	c.began = time.Now()
	return c, nil
}

// close tidies up, and once a day drops what has not been used.
func (c *cache) close() {
	defer c.work.Remove()
	stamp := filepath.Join(c.dir, "trimmed")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()) < 24*time.Hour {
		return
	}
	os.WriteFile(stamp, nil, 0o644)
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
			os.RemoveAll(filepath.Join(c.dir, entry.Name()))
		}
	}
}

func (c *cache) markUsed(path string) { os.Chtimes(path, c.began, c.began) }

// sdk returns the folder of the SDK for s.
func (c *cache) sdk(s *spec.Spec) (string, error) {
	files, err := sdk.Files(s, sdk.Native)
	if err != nil {
		return "", err
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		parts = append(parts, name, string(files[name]))
	}
	dir := filepath.Join(c.dir, "sdk-"+key(parts))
	c.markUsed(dir)
	_, err = files.Write(dir, owned.Claim{})
	return dir, err
}

func key(parts []string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:12])
}

// digest returns "" for a file that cannot be read.
func (c *cache) digest(path string) string {
	sum, _ := c.digests.LoadOrStore(path, sync.OnceValue(func() string { return digestNow(path) }))
	return sum.(func() string)()
}

func digestNow(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return key([]string{string(data)})
}

// entry is the place of one object, and of the file that says what it was made from.
type entry struct {
	*cache
	object, origin string
}

type origin struct {
	Object string            // its digest
	Inputs map[string]string // digests by path
}

// variables are those through which a compiler may be given more paths.
var variables = []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CPPFLAGS", "CFLAGS", "CXXFLAGS"}

func (c *cache) entry(recipe []string) entry {
	for _, variable := range variables {
		if value := os.Getenv(variable); value != "" {
			recipe = append(recipe, variable, value, absolute(".")) // A path in it may be relative.
		}
	}
	name := filepath.Join(c.dir, key(recipe))
	return entry{c, name + ".o", name + ".json"}
}

// freshInputs returns the files that the object was made from, if they are as they were then.
func (e entry) freshInputs() []string {
	var r origin
	text, err := os.ReadFile(e.origin)
	if err != nil || json.Unmarshal(text, &r) != nil || r.Object != digestNow(e.object) {
		return nil
	}
	for path, sum := range r.Inputs {
		if e.digest(path) != sum {
			return nil
		}
	}
	e.markUsed(e.object)
	e.markUsed(e.origin)
	return slices.Collect(maps.Keys(r.Inputs))
}

// store keeps a new object, and returns where it now is. An input that changed during the
// build may have been read in either state, so such an object serves this build alone.
func (e entry) store(object string, inputs []string) string {
	r := origin{Object: digestNow(object), Inputs: map[string]string{}}
	for _, path := range inputs {
		r.Inputs[path] = e.digest(path)
		if info, err := os.Stat(path); err != nil || info.ModTime().After(e.began.Add(-clockTick)) && !strings.HasPrefix(path, e.dir) {
			return object
		}
	}
	text, err := json.Marshal(r)
	if err != nil || len(r.Inputs) == 0 || os.Rename(object, e.object) != nil {
		return object
	}
	os.WriteFile(e.origin, text, 0o644) // a torn file is only a miss
	return e.object
}

var (
	makeWord     = lazy.Regexp(`(?:\\[ #]|\S)+`)
	makeUnescape = strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
)

// prerequisites reads the rule that a compiler's -MD writes.
func prerequisites(rule string) (paths []string) {
	_, list, _ := strings.Cut(rule, ":")
	for _, word := range makeWord().FindAllString(list, -1) {
		if word != `\` {
			paths = append(paths, makeUnescape.Replace(word))
		}
	}
	return paths
}
