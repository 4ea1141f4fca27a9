package devloop

import (
	"bytes"
	"io"
	"os"
	"time"

	"abikit/internal/family"
)

// firstLineWait is how long the plugins' loading waits for a silent input. Its writer may
// be waiting to see them load.
const firstLineWait = 500 * time.Millisecond

// input is a script that can be read ahead, and whose reads end with the run, as those of
// standard input do not.
type input struct {
	source  *os.File
	stop    <-chan struct{}
	pending chan chunk // has the result of the read that is under way; nil if there is none
	ahead   []byte     // read, and not yet handed on
	err     error
}

type chunk struct {
	data []byte
	err  error
}

func newInput(source *os.File, stop <-chan struct{}) *input {
	return &input{source: source, stop: stop}
}

func (in *input) isFile() bool {
	info, err := in.source.Stat()
	return err == nil && info.Mode().IsRegular()
}

// fetch reads more. It reports false if that has not come in time.
func (in *input) fetch(timeout <-chan time.Time) bool {
	if in.pending == nil {
		in.pending = make(chan chunk, 1)
		go func(done chan<- chunk) {
			data := make([]byte, 32<<10)
			n, err := in.source.Read(data)
			done <- chunk{data[:n], err}
		}(in.pending)
	}
	select {
	case c := <-in.pending:
		in.pending, in.ahead, in.err = nil, append(in.ahead, c.data...), c.err
	case <-in.stop:
		in.err = io.EOF
	case <-timeout:
		return false
	}
	return true
}

func (in *input) Read(p []byte) (int, error) {
	for len(in.ahead) == 0 {
		if in.err != nil {
			return 0, in.err
		}
		in.fetch(nil)
	}
	n := copy(p, in.ahead)
	in.ahead = in.ahead[n:]
	return n, nil
}

// leadingAnswers returns those of [family.LeadingAnswers], and leaves every line to be read.
func (in *input) leadingAnswers() []string {
	return family.LeadingAnswers(&lookahead{input: in})
}

// lookahead reads an input's whole lines without taking them. It ends when the input falls silent.
type lookahead struct {
	*input
	at int
}

func (l *lookahead) Read(p []byte) (int, error) {
	for {
		rest := l.ahead[l.at:]
		if l.err == nil {
			rest = rest[:bytes.LastIndexByte(rest, '\n')+1]
		}
		if n := copy(p, rest); n > 0 {
			l.at += n
			return n, nil
		}
		if l.err != nil || !l.fetch(l.patience()) {
			return 0, io.EOF
		}
	}
}

// patience never runs out for a file, however slow its disk.
func (in *input) patience() <-chan time.Time {
	if in.isFile() {
		return nil
	}
	return time.After(firstLineWait)
}
