package ru

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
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

// config is the text of a file of "key = value" lines under optional [sections].
type config string

// get returns the first value of key in section; "" is the top of the file.
func (c config) get(section, key string) (value string, found bool) {
	inSection := section == ""
	for line := range strings.FieldsFuncSeq(string(c), isLineBreak) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
			continue
		}
		if strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") {
			inSection = section != "" && strings.EqualFold(strings.TrimSpace(line[1:len(line)-1]), section)
			continue
		}
		name, value, ok := strings.Cut(line, "=")
		if ok && inSection && strings.EqualFold(strings.TrimSpace(name), key) {
			return unquote(strings.TrimSpace(value)), true
		}
	}
	return "", false
}

func isLineBreak(r rune) bool { return r == '\n' || r == '\r' }

// unquote removes one matching pair of quotes.
func unquote(s string) string {
	if n := len(s); n >= 2 && s[0] == s[n-1] && (s[0] == '"' || s[0] == '\'') {
		return s[1 : n-1]
	}
	return s
}
