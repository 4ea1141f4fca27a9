package render

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"abikit/versions/diff"
)

// The escapes of GitHub Actions' workflow commands.
var (
	commandData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func (o *outcome) github() []byte {
	var b bytes.Buffer
	for _, f := range o.Findings {
		level := "notice"
		if o.fails(f) {
			level = "error"
		} else if needsAdvice(f) {
			level = "warning"
		}
		place := ""
		// Only a file of the working tree can be annotated.
		if pos := f.New; pos.Line > 0 && !strings.HasPrefix(pos.File, "git:") && !strings.HasPrefix(pos.File, "embedded:") {
			place = fmt.Sprintf("file=%s,line=%d,col=%d,", commandProperty.Replace(plain(filepath.ToSlash(pos.File))), pos.Line, pos.Column)
		}
		title := commandProperty.Replace("ABI " + severity(f) + ": " + f.Rule.ID)
		fmt.Fprintf(&b, "::%s %stitle=%s::%s\n", level, place, title, commandData.Replace(annotation(f)))
	}
	summary := fmt.Sprintf("Comparing %s with %s: %s (%s)", plain(o.Old), plain(o.New), o.Verdict(), o.tally())
	fmt.Fprintf(&b, "::notice title=ABI review::%s\n", commandData.Replace(summary))
	return b.Bytes()
}

func annotation(f diff.Finding) string {
	text := plain(message(f))
	if f.Old.File != "" {
		text += "\nWas: " + plain(f.Old.String())
	}
	if f.Waived != "" {
		text += "\nWaived: " + plain(f.Waived)
	}
	if needsAdvice(f) {
		text += "\n" + f.Rule.Effect + "\nFix: " + f.Rule.Fix
	}
	return text
}
