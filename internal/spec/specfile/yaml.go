package specfile

import (
	"bytes"
	"io"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"abikit/internal/lazy"
	"abikit/internal/spec"
	"abikit/internal/spec/diag"

	"gopkg.in/yaml.v3"
)

const quoteAdvice = `put double quotes around any text that holds , : # ? [ ] { or }`

// parseYAML returns the file's one document, or nil if it cannot be read as
// plain data. Decoding to a yaml.Node expands no alias, but checks nothing either.
func parseYAML(file source, data []byte) *yaml.Node {
	input := bytes.NewReader(data)
	decoder := yaml.NewDecoder(input)
	var root *yaml.Node
	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		switch {
		case err == io.EOF && root == nil:
			file.Errorf(spec.Pos{File: file.name, Line: 1, Column: 1}, badSyntax, "the file is empty").Advise(`start it with "api: NAME" and a "decls:" list`)
			return nil
		case err == io.EOF:
			if !file.checkTree(root, 0) {
				return nil
			}
			return root
		case err != nil:
			file.syntaxError(err, data, len(data)-input.Len())
			return nil
		case isBlank(doc.Content[0]):
		case root != nil:
			file.Errorf(file.pos(&doc), badSyntax, "a second YAML document starts here").
				Advise(`remove the "---"; list several APIs under "apis:"`)
		default:
			root = doc.Content[0]
		}
	}
}

// isBlank reports whether nothing at all was written, as after "key:".
func isBlank(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 }

var (
	yamlError = lazy.Regexp(`(?s)^yaml: (?:line (\d+): )?(.*)`)

	// The library counts lines from 0 in its parser's errors, and from 1 in its scanner's.
	parserError = lazy.Regexp(`^did not find expected (key|node content|'-' indicator|',' or|<document start>)`)

	// For these it gives the line where the enclosing list or mapping starts.
	blockError = lazy.Regexp(`^did not find expected (key|'-' indicator)`)
)

// SyntaxError gives the place, cause and fix of an error that the YAML library
// returned for a file other than a spec.
func SyntaxError(name string, data []byte, err error) diag.Diagnostics {
	file := source{new(diag.Report), name}
	file.syntaxError(err, data, len(data))
	return file.Found
}

// syntaxError reports err, which the library gave after it had read that many bytes.
func (s source) syntaxError(err error, data []byte, read int) {
	pos, problem := spec.Pos{File: s.name, Line: 1, Column: 1}, err.Error()
	if m := yamlError().FindStringSubmatch(problem); m != nil {
		problem = m[2]
		if line, err := strconv.Atoi(m[1]); err == nil {
			pos.Line = line
			if parserError().MatchString(problem) {
				pos.Line++
			}
		}
	}
	if blockError().MatchString(problem) {
		pos.Line = firstFailingLine(err, data, read)
	}
	fix := "check the indentation, close every bracket, and " + quoteAdvice
	if lines := bytes.SplitN(data, []byte("\n"), pos.Line+2); pos.Line <= len(lines) {
		// The library may blame the line before the one that it stumbled on.
		switch near := bytes.Join(lines[pos.Line-1:min(pos.Line+1, len(lines))], nil); {
		case bytes.ContainsRune(near, '\t'):
			fix = "indent with spaces: YAML allows no tabs there"
		case bytes.ContainsRune(near, '\u00a0'), bytes.ContainsRune(lines[max(pos.Line-2, 0)], '\u00a0'):
			fix = "replace the no-break space (U+00A0) with a plain one"
		case bytes.ContainsRune(near, '*') && strings.Contains(problem, "alphabetic"):
			fix = "put double quotes around any text that starts with *"
		case bytes.HasPrefix(near, []byte("```")):
			fix = "remove the Markdown fence"
		}
	}
	if strings.Contains(problem, "UTF-") || strings.Contains(problem, "control characters") {
		fix = "save the file as UTF-8 text"
		before := data[:max(0, bytes.IndexFunc(data, func(r rune) bool {
			return r == utf8.RuneError || unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r)
		}))]
		pos.Line += bytes.Count(before, []byte("\n"))
		pos.Column += utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	}
	s.Errorf(pos, badSyntax, "not valid YAML: %s", problem).Advise("%s", fix)
}

// firstFailingLine returns the length, in lines, of the shortest start of data that
// gives the same error. That is close to where the library stopped reading, so the
// search strides back from there.
func firstFailingLine(failure error, data []byte, read int) int {
	var ends []int
	for end := 0; end < read; {
		line, _, _ := bytes.Cut(data[end:], []byte("\n"))
		end = min(end+len(line)+1, len(data))
		ends = append(ends, end)
	}
	fails := func(i int) bool {
		err := yaml.Unmarshal(data[:ends[i]], new(yaml.Node))
		return err != nil && err.Error() == failure.Error()
	}
	last, stride := len(ends)-1, 16
	for ; last-stride >= 0 && fails(last-stride); stride *= 2 {
		last -= stride
	}
	first := max(0, last-stride)
	return 1 + first + sort.Search(last-first, func(i int) bool { return fails(first + i) })
}

// checkTree reports the parts of YAML that a spec does without.
func (s source) checkTree(n *yaml.Node, depth int) (ok bool) {
	switch {
	case depth > MaxNesting:
		s.Errorf(s.pos(n), pastLimit, "nested more than %d levels deep", MaxNesting).Advise("give the inner types declarations of their own")
		return false
	case n.Kind == yaml.AliasNode:
		s.Errorf(s.pos(n), badSyntax, "a spec cannot use the YAML alias *%s", n.Value).Advise("write the value out, or name a shared type with an alias: entry")
		return false
	case n.Anchor != "":
		s.Errorf(s.pos(n), badSyntax, "a spec cannot use the YAML anchor &%s", n.Anchor).Advise("remove it, or quote the text if the & belongs to it")
	case n.Style&yaml.TaggedStyle != 0:
		s.Errorf(s.pos(n), badSyntax, "a spec cannot use the YAML tag %s", n.Tag).Advise("remove it, or quote the text if the ! belongs to it")
	}
	ok = true
	for _, child := range n.Content {
		ok = s.checkTree(child, depth+1) && ok
	}
	return ok
}
