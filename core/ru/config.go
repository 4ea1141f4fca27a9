package ru

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"abikit/internal/textlog"
)

// maxFileSize bounds each of the host's own files: configs, plugins.json and needs.
const maxFileSize = 4 << 20

// readText returns a text file without its byte order mark. A missing file is empty.
func readText(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a pipe would block the frame
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, fmt.Errorf("%s holds NUL bytes; save it as UTF-8", path)
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF")), err
}

// configKey is a key in a section, both in lower case. The top of a file is the section "".
type configKey struct{ section, key string }

// config is the values of a file of "key = value" lines under optional [sections].
type config map[configKey]string

// parseConfig tells ignore of each line that has no effect and is no comment.
func parseConfig(text string, ignore func(line int, why string)) config {
	values, firstLines := config{}, map[configKey]int{}
	section := ""
	for i, line := range strings.Split(lineEnds.Replace(text), "\n") {
		line = strings.TrimSpace(line)
		name, value, assigns := strings.Cut(line, "=")
		key := configKey{section, strings.ToLower(strings.TrimSpace(name))}
		switch {
		case line == "", strings.HasPrefix(line, "#"), strings.HasPrefix(line, "//"):
		case line[0] == '[' && line[len(line)-1] == ']':
			section = cmp.Or(strings.ToLower(strings.TrimSpace(line[1:len(line)-1])), "[]")
		case !assigns || key.key == "":
			ignore(i+1, "write it as key = value") // Its text may be a secret.
		case firstLines[key] > 0:
			ignore(i+1, fmt.Sprintf("%.64q was set on line %d", key.key, firstLines[key]))
		default:
			values[key], firstLines[key] = unquote(strings.TrimSpace(value)), i+1
		}
	}
	return values
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// unquote removes one matching pair of quotes.
func unquote(s string) string {
	if n := len(s); n >= 2 && s[0] == s[n-1] && (s[0] == '"' || s[0] == '\'') {
		return s[1 : n-1]
	}
	return s
}

const (
	// stampGrain is the coarsest that file systems keep times: a younger file may change again and look the same.
	stampGrain = 2 * time.Second

	maxConfigWarnings = 10 // for one reading of a file
)

// configFile is a config as it was last read.
type configFile struct {
	path   string
	values config
	frame  uint64      // the last in which it was held against the disk
	stamp  fs.FileInfo // nil unless any change would show in it
	text   string
	failed bool // it could not be read, and the log has said so
}

// current returns the file's values. It looks at the disk once in a frame.
func (h *Host) current(f *configFile) config {
	if f.frame != h.frames {
		f.frame = h.frames
		h.refresh(f)
	}
	return f.values
}

// refresh reads a file again if it may have changed. One that cannot be read is empty.
func (h *Host) refresh(f *configFile) {
	info, err := os.Stat(f.path)
	switch old := f.stamp; {
	case errors.Is(err, fs.ErrNotExist):
		*f = configFile{path: f.path, frame: f.frame}
		return
	case err == nil && old != nil && os.SameFile(info, old) && info.Size() == old.Size() && info.ModTime().Equal(old.ModTime()):
		return
	}
	text, err := readText(f.path)
	if err != nil && !f.failed {
		h.log.As(textlog.Warning).Printf("warn: config ignored: %v", err)
	}
	f.stamp, f.failed = nil, err != nil
	if info != nil && !f.failed && time.Since(info.ModTime()) > stampGrain {
		f.stamp = info
	}
	if string(text) == f.text {
		return
	}
	ignored := 0
	f.text = string(text)
	f.values = parseConfig(f.text, func(line int, why string) {
		if ignored++; ignored <= maxConfigWarnings {
			h.log.As(textlog.Warning).Printf("warn: %s:%d: this line is ignored: %s", f.path, line, why)
		}
	})
	if ignored > maxConfigWarnings {
		h.log.As(textlog.Warning).Printf("warn: %s: %d more lines are ignored", f.path, ignored-maxConfigWarnings)
	}
}

func (h api) ConfigGet(self *Plugin, key string) (string, bool) {
	key = strings.ToLower(strings.TrimSpace(key))
	own := h.current(&self.config)
	for _, section := range []string{"", self.name} {
		if value, ok := own[configKey{section, key}]; ok {
			return value, true
		}
	}
	shared := h.current(&h.config)
	value, ok := shared[configKey{self.name, key}]
	if !ok && key == "ruleset" {
		value, ok = shared[configKey{key: key}]
	}
	return value, ok
}
