package render

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/spec"
	"abikit/internal/versions/diff"
)

// The escapes of GitHub Actions' workflow commands.
var (
	commandData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// github prints workflow commands. GitHub shows ten annotations of each level, so
// the verdict comes first, and then one finding of each group before any second.
func (o *outcome) github() []byte {
	var b bytes.Buffer
	groups, level := o.groups(), "notice"
	if len(o.failures) > 0 {
		level = "error"
	}
	lines := append([]string{fmt.Sprintf("%s: %s (%s). %s", o.comparing(), o.Verdict(), o.tally(), o.decision())}, o.steps()...)
	first, rest := summarise(groups)
	for _, g := range first {
		lines = append(lines, fmt.Sprintf("%d %s, %s", len(g.findings), g.severity, g.summaryLine()))
	}
	if rest != "" {
		lines = append(lines, "and "+rest)
	}
	writeCommand(&b, level, "title=ABI review", lines)
	for i := 0; len(groups) > 0; i++ {
		groups = slices.DeleteFunc(groups, func(g *group) bool { return i == len(g.listed) })
		for _, g := range groups {
			o.annotate(&b, g.listed[i])
		}
	}
	return b.Bytes()
}

func (o *outcome) annotate(b *bytes.Buffer, f diff.Finding) {
	level := "notice"
	if o.fails(f) {
		level = "error"
	} else if needsAdvice(f) {
		level = "warning"
	}
	properties, lines := "title="+commandProperty.Replace("ABI "+severity(f)+": "+f.Rule.ID), []string{message(f)}
	if file := o.annotatable(f.New); file != "" {
		properties = fmt.Sprintf("file=%s,line=%d,col=%d,%s", commandProperty.Replace(plain(file)), f.New.Line, f.New.Column, properties)
	} else if f.New.File != "" {
		lines = append(lines, "At: "+f.New.String())
	}
	if f.Old.File != "" {
		lines = append(lines, "Was: "+f.Old.String())
	}
	for _, remark := range remarks(f) {
		lines = append(lines, capitalised(remark[0])+": "+remark[1])
	}
	lines = append(lines, changedText(f)...)
	if needsAdvice(f) {
		lines = append(lines, f.Rule.Effect, "Fix: "+f.Rule.Fix)
	}
	writeCommand(b, level, properties, lines)
}

// annotatable returns the file of a position as GitHub knows it, or "" if it is not in the working tree.
func (o *outcome) annotatable(pos spec.Pos) string {
	switch {
	case pos.Line == 0 || strings.HasPrefix(pos.File, "git:") || strings.HasPrefix(pos.File, "embedded:"):
		return ""
	case o.FromTop != nil:
		return o.FromTop(pos.File)
	}
	return filepath.ToSlash(pos.File)
}

func writeCommand(b *bytes.Buffer, level, properties string, lines []string) {
	for i, line := range lines {
		lines[i] = plain(line)
	}
	fmt.Fprintf(b, "::%s %s::%s\n", level, properties, commandData.Replace(strings.Join(lines, "\n")))
}
