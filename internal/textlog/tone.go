package textlog

import "io"

// Tone is what kind of line one is, so that no reader has to go by its wording.
type Tone uint8

// The tones.
const (
	Plain   Tone = iota
	Routine      // printed whatever a plugin does, such as that it was loaded
	Chat
	Success
	Warning
	Error
	Mistake // the answer to a command that was wrong, and so did nothing
)

// ToneWriter is an output that wants to know each line's tone.
type ToneWriter interface {
	WriteTone(tone Tone, line []byte) (int, error)
}

// Write gives out a line, and its tone if out wants that.
func Write(out io.Writer, tone Tone, line []byte) (int, error) {
	if toned, ok := out.(ToneWriter); ok {
		return toned.WriteTone(tone, line)
	}
	return out.Write(line)
}
