package render

import (
	"bytes"
	"fmt"

	"abikit/internal/versions/diff"
	"abikit/internal/versions/review"
)

type jsonEntry struct {
	API         string        `json:"api"`
	Version     string        `json:"version"`
	Fingerprint string        `json:"fingerprint,omitempty"`
	Findings    []jsonFinding `json:"findings"`
}

// Log prints a changelog as text, Markdown or JSON.
func Log(entries []review.Entry, opts Options) []byte {
	if opts.Format == JSON {
		out := make([]jsonEntry, len(entries))
		for i, e := range entries {
			out[i] = jsonEntry{e.API, e.Version.String(), e.Fingerprint, jsonFindings(e.Findings, opts)}
		}
		return encode(out)
	}
	var b bytes.Buffer
	for i, e := range entries {
		if i > 0 {
			b.WriteByte('\n')
		}
		if opts.Format == Markdown {
			writeMarkdownEntry(&b, e)
		} else {
			writeEntry(&b, palette(opts.Colour), e)
		}
	}
	return b.Bytes()
}

func state(e review.Entry) string {
	const short = len("sha256:") + 12
	if e.Fingerprint == "" {
		return "not frozen"
	}
	return e.Fingerprint[:short]
}

func remark(e review.Entry) string {
	if e.First {
		return "The first release."
	}
	return "No declaration or contract changed."
}

func writeEntry(b *bytes.Buffer, p palette, e review.Entry) {
	fmt.Fprintf(b, "%s (%s)\n", p.paint("heading", plain(e.API)+" "+e.Version.String()), state(e))
	if len(e.Findings) == 0 {
		fmt.Fprintf(b, "  %s\n", remark(e))
	}
	for _, f := range e.Findings {
		if word := severity(f); f.Rule.Verdict == diff.Additive {
			fmt.Fprintf(b, "  %s %s\n", p.paint("+", "+"), plain(message(f)))
		} else {
			fmt.Fprintf(b, "  %s: %s [%s]\n", p.paint(word, word), plain(message(f)), f.Rule.ID)
		}
		for _, detail := range []string{summary(f.Doc), f.Waived} {
			if detail != "" {
				fmt.Fprintf(b, "      %s\n", plain(detail))
			}
		}
	}
}

func writeMarkdownEntry(b *bytes.Buffer, e review.Entry) {
	fmt.Fprintf(b, "## %s %s (%s)\n\n", escape(e.API), e.Version, state(e))
	if len(e.Findings) == 0 {
		fmt.Fprintln(b, remark(e))
	}
	for _, f := range e.Findings {
		writeItem(b, f, false)
	}
}
