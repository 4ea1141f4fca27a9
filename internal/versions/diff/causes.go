package diff

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"abikit/internal/spec"
)

func membersChanged(name string) string { return "the members of " + name + " changed" }

// blameFiles gives one cause to all that went, or came, with a header or a folder of them.
func (c *comparison) blameFiles() {
	if !c.headers || len(c.findings) < manyFindings {
		return
	}
	gone, fresh := c.old.filesMissingFrom(c.new), c.new.filesMissingFrom(c.old)
	for i := range c.findings {
		switch f := &c.findings[i]; {
		case f.New == spec.Pos{} && gone[f.Old.File] != "":
			f.Cause, f.alike = gone[f.Old.File]+" is no longer included", true
		case f.Old == spec.Pos{} && fresh[f.New.File] != "":
			f.Cause = fresh[f.New.File] + " is new"
		}
	}
}

// filesMissingFrom maps each file whose name and most of whose declarations the
// other side lacks to itself or, if its neighbours went too, to their folder.
func (s *scope) filesMissingFrom(other *scope) map[string]string {
	theirs, balance := map[string]bool{}, map[string]int{}
	for _, d := range other.decls {
		theirs[filepath.Base(d.Info().Pos.File)] = true
	}
	for _, d := range s.decls {
		if item := d.Info(); other.declares(item.Name) || other.tags[item.Name] != nil {
			balance[item.Pos.File]--
		} else {
			balance[item.Pos.File]++
		}
	}
	folderOf := func(file string) string { return path.Dir(filepath.ToSlash(file)) }
	missing, staying := map[string]string{}, map[string]bool{}
	for file, lacking := range balance {
		if lacking > 0 && !theirs[filepath.Base(file)] {
			missing[file] = file
			continue
		}
		for dir := folderOf(file); !staying[dir]; dir = path.Dir(dir) {
			staying[dir] = true
		}
	}
	for file := range missing {
		for dir := folderOf(file); !staying[dir] && dir != path.Dir(dir); dir = path.Dir(dir) {
			missing[file] = dir + "/"
		}
	}
	return missing
}

// manyFindings is how many of one cause are worth saying once.
const manyFindings = 3

// fold makes one finding of many that tell of the same edit. A break stays apart,
// since a waiver must name each one.
func fold(findings []Finding) []Finding {
	type key struct {
		rule                  *Rule
		api, cause, condition string
	}
	groups := map[key][]int{}
	for i, f := range findings {
		if k := (key{f.Rule, f.API, f.Cause, f.Condition}); f.alike && f.Rule.Verdict == Source {
			groups[k] = append(groups[k], i)
		}
	}
	for _, group := range groups {
		if len(group) < manyFindings {
			continue
		}
		first := &findings[group[0]]
		first.Message = fmt.Sprintf("%s: %s", first.Cause, list(len(group), func(i int) string { return findings[group[i]].Subject }))
		first.Layout = nil
		for _, i := range group[1:] {
			other := &findings[i]
			first.Also = append(first.Also, other.Subject)
			if !slices.Equal(first.Targets, other.Targets) {
				first.Targets = nil
			}
			other.Rule = nil
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Rule == nil })
}
