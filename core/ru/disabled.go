package ru

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/atomicfile"
)

// alwaysEnabled is the plugin that plugins.json cannot switch off.
const alwaysEnabled = "addons"

// pluginsFile is plugins.json.
type pluginsFile struct {
	disabled []string                   // sorted
	keys     map[string]json.RawMessage // the whole file, so that saving keeps what we do not know
}

func readPluginsFile(path string) (pluginsFile, error) {
	data, err := readText(path)
	if err != nil {
		return pluginsFile{}, err
	}
	return parsePluginsFile(path, data)
}

func parsePluginsFile(path string, data []byte) (pluginsFile, error) {
	var f pluginsFile
	var known struct{ Disabled []string }
	if err := decodeJSON(path, data, &known); err != nil {
		return f, err
	}
	if err := decodeJSON(path, data, &f.keys); err != nil {
		return f, err
	}
	for _, name := range known.Disabled {
		if name = lower(strings.TrimSpace(name)); name != alwaysEnabled {
			f.disabled = append(f.disabled, name)
		}
	}
	slices.Sort(f.disabled)
	f.disabled = slices.Compact(f.disabled)
	return f, nil
}

func (f pluginsFile) disables(name string) bool {
	_, found := slices.BinarySearch(f.disabled, name)
	return found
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
	for key, value := range f.keys {
		if !strings.EqualFold(key, "disabled") {
			out[key] = value
		}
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
