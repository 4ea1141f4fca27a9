package sanitizer

import (
	"strings"

	"abikit/internal/lazy"
)

// Report is the gist of what a sanitizer printed.
type Report struct {
	Error string   // such as "AddressSanitizer: heap-use-after-free"
	Place string   // the file and line in the author's code, or "" without debug information
	Lines []string // what it says of each access or allocation, and the author's frames under that
}

var (
	opening = lazy.Regexp(`(?m)^(?:(?:==\d+==ERROR|WARNING): (\w+Sanitizer: .*?)(?: on (?:unknown )?address .*| on 0x.*| \(pid=.*|: 0x.*)?|(.*):\d+: runtime error: (.*))$`)
	frame   = lazy.Regexp(`^#\d+ (?:0x\w+ in )?(.*?) (/.*?:\d+)(?::\d+)?(?: \(.*)?$`)
	heading = lazy.Regexp(`(?i)^(?:previous(?:ly)? |atomic )*(?:read|write|freed|allocated)\b|^\S+ is located `)
	// varying matches the addresses and thread numbers, which differ from run to run.
	varying = lazy.Regexp(` at 0x\w+| (?:by |in )?thread T\d+| \[0x\w+,0x\w+\)|0x[0-9a-f]{6,} ?`)
)

// Parse finds the first report in a process's output. isOwn tells the author's files from others.
func Parse(output string, isOwn func(path string) bool) (r Report, found bool) {
	at := opening().FindStringSubmatchIndex(output)
	if at == nil {
		return r, false
	}
	match := opening().FindStringSubmatch(output[at[0]:])
	r.Error = match[1]
	if r.Error == "" {
		r.Error = "UndefinedBehaviorSanitizer: " + match[3]
	}
	r.Error = varying().ReplaceAllString(r.Error, "")
	body, _, _ := strings.Cut(output[at[1]:], "SUMMARY: ")
	wanted := true // the frames that follow, unlike those that say where a thread was started
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		switch f := frame().FindStringSubmatch(line); {
		case heading().MatchString(line):
			if strings.HasPrefix(line, "0x") {
				line = "it " + line
			}
			r.Lines, wanted = append(r.Lines, varying().ReplaceAllString(line, "")), true
		case line == "":
			wanted = len(r.Lines) == 0
		case wanted && f != nil && isOwn(f[2]):
			r.Lines = append(r.Lines, "  "+f[1]+" at "+f[2])
			if r.Place == "" {
				r.Place = f[2]
			}
		}
	}
	if r.Place == "" {
		r.Place = match[2]
	}
	return r, true
}
