// Package textwrap breaks a line of text at spaces.
package textwrap

import "strings"

// Lines breaks text into lines of at most width bytes. A longer word gets a line
// to itself. Spaces stay as they are, except at a break. Empty text has no lines.
func Lines(text string, width int) []string {
	var lines []string
	for len(text) > width {
		cut := strings.LastIndexByte(text[:width+1], ' ')
		if cut < 0 || strings.TrimSpace(text[:cut]) == "" {
			past := strings.IndexByte(text[width:], ' ')
			if past < 0 {
				break
			}
			cut = width + past
		}
		lines = append(lines, strings.TrimRight(text[:cut], " "))
		text = strings.TrimLeft(text[cut:], " ")
	}
	if text == "" {
		return lines
	}
	return append(lines, text)
}
