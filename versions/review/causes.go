package review

import (
	"path"
	"slices"
	"strings"

	"abikit/versions/diff"
)

// blameFiles gives one cause to all that came or went with a whole file or folder.
func blameFiles(report *diff.Report, before, after *headerSide) {
	lost, gained := before.onlyHere(after), after.onlyHere(before)
	for i := range report.Findings {
		switch f := &report.Findings[i]; {
		case f.Cause != "":
		case f.New.File == "" && lost[f.Old.File] != "":
			f.Cause = "the headers no longer include " + lost[f.Old.File]
		case f.Old.File == "" && gained[f.New.File] != "":
			f.Cause = "the headers now include " + gained[f.New.File]
		}
	}
}

// onlyHere maps each file read that has no namesake on the other side to the
// largest folder of such files that it lies in, or else to itself.
func (s *headerSide) onlyHere(other *headerSide) map[string]string {
	namesakes, mixed := map[string]bool{}, map[string]bool{".": true, "/": true}
	for _, file := range other.filesRead() {
		namesakes[path.Base(file)] = true
	}
	alone := slices.DeleteFunc(s.filesRead(), func(file string) bool {
		shared := namesakes[path.Base(file)] || file == s.names[""]
		for dir := path.Dir(file); shared && !mixed[dir]; dir = path.Dir(dir) {
			mixed[dir] = true
		}
		return shared
	})
	whole := map[string]string{}
	for _, file := range alone {
		largest := file
		for !mixed[path.Dir(largest)] {
			largest = path.Dir(largest)
		}
		if whole[file] = file; slices.ContainsFunc(alone, func(f string) bool { return f != file && strings.HasPrefix(f, largest+"/") }) {
			whole[file] = largest
		}
	}
	return whole
}
