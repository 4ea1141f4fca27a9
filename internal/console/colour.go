package console

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"abikit/internal/textlog"
)

// colours are the terminal's codes for each tone that has one.
var colours = map[textlog.Tone]string{
	textlog.Routine: "2", textlog.Chat: "36", textlog.Success: "1;32",
	textlog.Warning: "33", textlog.Error: "1;31", textlog.Mistake: "31",
}

// Painted returns a writer for what is bound for standard output by way of out. It colours
// lines by their tone, unless that is no terminal or the user has set NO_COLOR.
func Painted(out io.Writer) io.Writer {
	if os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(os.Stdout.Fd())) || followEscapes() != nil {
		return out
	}
	return painter{out}
}

type painter struct{ io.Writer }

func (p painter) WriteTone(tone textlog.Tone, line []byte) (int, error) {
	if colours[tone] == "" {
		return p.Write(line)
	}
	_, err := fmt.Fprintf(p, "\x1b[%sm%s\x1b[0m\n", colours[tone], bytes.TrimSuffix(line, []byte("\n")))
	return len(line), err
}
