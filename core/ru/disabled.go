package ru

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"abikit/internal/atomicfile"
	"abikit/internal/lazy"
	"abikit/internal/textlog"
)

// alwaysEnabled is the plugin that plugins.json cannot switch off.
const alwaysEnabled = "addons"

// pluginsFile is plugins.json.
type pluginsFile struct {
	disabled []string                   // sorted
	others   map[string]json.RawMessage // the other keys, so that saving keeps them
	lost     bool                       // the list cannot be made out, so any plugin may be on it
}

// readPluginsFile also returns what a damaged file still tells.
func readPluginsFile(path string) (pluginsFile, error) {
	data, err := readText(path)
	if err != nil {
		return pluginsFile{lost: true}, err
	}
	return parsePluginsFile(path, data)
}

var (
	listKey   = lazy.Regexp(`(?i)"disabled"\s*:`)
	wholeList = lazy.Regexp(`(?is)disabled.*\[[^\[]*\][^\[]*$|disabled[^\[]*\}\s*$`)
	nameLike  = lazy.Regexp(`[\w-]+`)
)

func parsePluginsFile(path string, data []byte) (f pluginsFile, err error) {
	var known struct{ Disabled []string }
	err = cmp.Or(decodeJSON(path, data, &known), decodeJSON(path, data, &f.others))
	if err == nil && len(listKey().FindAll(data, 2)) > 1 { // the decoder keeps only the last
		err = fmt.Errorf(`%s: "disabled" is given twice`, path)
	}
	if err != nil {
		known.Disabled, f.lost = nameLike().FindAllString(string(data), -1), !wholeList().Match(data)
	}
	maps.DeleteFunc(f.others, func(key string, _ json.RawMessage) bool { return strings.EqualFold(key, "disabled") })
	for _, name := range known.Disabled {
		f.disabled = append(f.disabled, lower(strings.TrimSpace(name)))
	}
	slices.Sort(f.disabled)
	f.disabled = slices.Compact(f.disabled)
	return f, err
}

func (f pluginsFile) disables(name string) bool {
	_, found := slices.BinarySearch(f.disabled, name)
	return (found || f.lost) && name != alwaysEnabled
}

// readDisabled reads plugins.json for a scan that found names, and logs what is wrong with it.
func (h *Host) readDisabled(names []string) pluginsFile {
	f, err := readPluginsFile(h.pluginsFilePath())
	switch {
	case f.lost:
		h.failures.Add(1)
		h.log.As(textlog.Error).Print("plugin: error: ", err.Error(), "; the list of disabled plugins cannot be made out, so all stay off")
	case err != nil:
		h.log.As(textlog.Warning).Print("plugin: warn: ", err.Error(), "; every plugin that the file names stays off")
	default:
		for _, key := range slices.Sorted(maps.Keys(f.others)) {
			if key != "version" {
				h.log.As(textlog.Warning).Printf(`plugin: warn: plugins.json: the key %q means nothing; the list's is "disabled"`, key)
			}
		}
		for _, name := range f.disabled {
			if name == alwaysEnabled {
				h.log.As(textlog.Warning).Print("plugin: warn: plugins.json: ", name, " cannot be disabled")
			} else if !slices.Contains(names, name) {
				h.log.As(textlog.Warning).Printf("plugin: warn: plugins.json disables %q, but no plugin has that name", name)
			}
		}
	}
	return f
}

// saveDisabled records whether the scan skips a plugin. It leaves a file that
// it cannot read as it is, because rewriting it would lose the rest of its list.
func saveDisabled(path, name string, disabled bool) error {
	if disabled && name == alwaysEnabled {
		return fmt.Errorf("%s cannot be disabled", name)
	}
	f, err := readPluginsFile(path)
	if err != nil {
		return fmt.Errorf("%w; correct or delete the file", err)
	}
	names := slices.DeleteFunc(append([]string{}, f.disabled...), func(n string) bool { return n == name })
	if disabled {
		names = append(names, name)
		slices.Sort(names)
	}
	out := map[string]any{"version": 1, "disabled": names}
	for key, value := range f.others {
		out[key] = value
	}
	data, err := json.MarshalIndent(out, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'), 0o644)
}

// decodeJSON is json.Unmarshal with the file and line in its errors. A blank file decodes to nothing.
func decodeJSON(path string, data []byte, into any) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
	err := json.Unmarshal(data, into)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: %w", path, lineAt(e.Offset), e)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if e.Field == "" {
			return fmt.Errorf("%s:%d: the file must hold a JSON object", path, lineAt(e.Offset))
		}
		return fmt.Errorf("%s:%d: %q must be an array of strings", path, lineAt(e.Offset), lower(e.Field))
	}
	return err
}
