// Package manifest reads plugin.ini, the file that makes a folder an sco plugin.
//
// A [Manifest] that comes back without an error keeps every rule that the file
// alone can show. Whether it suits its folder is for the host
// to say, and the [settings] lines are for package settings.
package manifest

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"abikit/sdk/go/cabi"
)

// FileName is the manifest's name inside a plugin's folder.
const FileName = "plugin.ini"

// Limits of a manifest, in bytes unless the name says otherwise.
const (
	MaxSize          = 16 << 10
	MaxID            = 31
	MaxDottedName    = 63
	MaxRequiresNames = 16

	maxText    = 63 // name, author and entry
	maxVersion = 31
)

// Kind says what a plugin is made of.
type Kind string

// The kinds of plugin.
const (
	Native  Kind = "native"
	Lua     Kind = "lua"
	Data    Kind = "data"
	Builtin Kind = "builtin" // compiled into the host; no plugin.ini can claim it
)

// Manifest is the content of a plugin.ini.
type Manifest struct {
	ID       string
	Name     string
	Version  string
	Author   string       // may be empty
	API      cabi.Version // of sco_api
	Kind     Kind
	Entry    string // a bare file name; empty for a data pack
	Requires []string

	// Settings holds the declarations of the [settings] section, without blank
	// and comment lines. Trailing comments are left in: there they depend on quotes.
	Settings []Line

	// Warnings are the keys and sections that no host of this version reads.
	Warnings []Error
}

// Line is one line of a manifest, without the space around it.
type Line struct {
	Number int // from 1
	Text   string
}

// Error is a broken rule of plugin.ini.
type Error struct {
	Line    int // 0 if it concerns the whole file
	Problem string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Problem
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Problem)
}

// Read parses the plugin.ini in dir.
func Read(dir string) (*Manifest, error) {
	file, err := os.Open(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// Reserved reports whether id belongs to the host, so that no plugin may take it.
func Reserved(id string) bool {
	return id == "sco" || id == "host" || id == "menu" || id == "game"
}

// ValidID reports whether id is 1 to 31 of [a-z0-9_].
func ValidID(id string) bool {
	return len(id) <= MaxID && ValidName(id) && Owner(id) == id
}

// ValidName reports whether name is a dotted name, as commands, services and
// capabilities have: at most 63 bytes of [a-z0-9_] segments joined by dots.
func ValidName(name string) bool {
	if len(name) > MaxDottedName {
		return false
	}
	segment := 0
	for _, c := range []byte(name) {
		switch {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9', c == '_':
			segment++
		case c == '.' && segment > 0:
			segment = 0
		default:
			return false
		}
	}
	return segment > 0
}

// Owner returns the part of a dotted name before its first dot: the id of the
// only plugin that can register it.
func Owner(name string) string {
	id, _, _ := strings.Cut(name, ".")
	return id
}
