package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// MaxOutput is how many bytes a trial may print before it is stopped.
const MaxOutput = 64 << 20

// keptOutput is how much of the output's end a [Result] holds.
const keptOutput = 64 << 10

// Why [Run] stopped a child.
var (
	ErrTimeLimit = errors.New("the time limit ran out")
	ErrFlood     = errors.New("too much output")
)

// Result is what a trial left behind.
type Result struct {
	Events  []Event
	Output  string // the end of all that the child printed
	Stopped error  // ErrTimeLimit or ErrFlood, if the child did not end by itself
	State   *os.ProcessState
	Took    time.Duration
}

// Last returns the latest event of a kind.
func (r *Result) Last(kind Kind) (last Event, found bool) {
	for _, e := range r.Events {
		if e.Kind == kind {
			last, found = e, true
		}
	}
	return last, found
}

// Has reports whether there is an event of that kind.
func (r *Result) Has(kind Kind) bool {
	_, found := r.Last(kind)
	return found
}

// Run has child, a program that calls [Serve], carry out the request. When it
// returns, the child and the processes that it started have been ended. The error
// is never about the plugin.
func Run(ctx context.Context, child *exec.Cmd, request Request, limit time.Duration) (*Result, error) {
	input, err := child.StdinPipe()
	if err != nil {
		return nil, err
	}
	// With a pipe of our own, Wait does not wait for a grandchild that holds it open.
	output, childOutput, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer output.Close()
	child.Dir, child.Stdout, child.Stderr = request.Work, childOutput, childOutput
	began := time.Now()
	killAll, err := startGroup(child)
	childOutput.Close()
	if err != nil {
		return nil, fmt.Errorf("cannot start the process that runs the plugin: %w", err)
	}

	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(limit, func() { stop(ErrTimeLimit) }).Stop()
	tail := make(chan string, 1)
	go func() { tail <- drain(output, func() { stop(ErrFlood) }) }()
	ended := make(chan error, 1)
	go func() {
		json.NewEncoder(input).Encode(request) // A child that got none leaves no journal.
		input.Close()
		ended <- child.Wait()
	}()

	result := new(Result)
	select {
	case <-ended:
		killAll()
	case <-running.Done():
		result.Stopped = context.Cause(running)
		killAll()
		<-ended
	}
	result.State, result.Took = child.ProcessState, time.Since(began)
	// Only a process that has left the group can still hold the pipe.
	defer time.AfterFunc(time.Second, func() { output.Close() }).Stop()
	result.Output = <-tail
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return result, result.read(filepath.Join(request.Work, journalFile))
}

// drain reads to the end, or to [MaxOutput], and returns the last part.
func drain(output io.Reader, flooded func()) string {
	var tail []byte
	chunk := make([]byte, keptOutput)
	for total := 0; ; {
		n, err := output.Read(chunk)
		tail = append(tail[max(0, len(tail)+n-keptOutput):], chunk[:n]...)
		total += n
		if total > MaxOutput {
			flooded()
		}
		if total > MaxOutput || err != nil {
			return string(tail)
		}
	}
}

func (r *Result) read(journal string) error {
	text, err := os.ReadFile(journal)
	if err != nil && r.Stopped != nil {
		return errors.New("the time limit ran out before the host had started: raise --timeout")
	}
	if err != nil {
		return fmt.Errorf("the process that runs the plugin did not get going (%v): %s", r.State, strings.TrimSpace(r.Output))
	}
	for line := range bytes.Lines(text) {
		var e Event
		if json.Unmarshal(line, &e) == nil { // The last line may be cut short.
			r.Events = append(r.Events, e)
		}
	}
	if e, broken := r.Last(Broken); broken {
		return errors.New(e.Subject)
	}
	return nil
}
