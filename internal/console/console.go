// Package console reads lines at a prompt, with history and completion, while
// other goroutines print above it.
package console

import (
	"bufio"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/term"
)

// eraseLine takes the prompt off the screen.
const eraseLine = "\r\x1b[K"

// Console is the process's standard input and output. Unless both are a terminal
// there is no prompt, and lines pass through as they are.
type Console struct {
	terminal *term.Terminal
	restore  func()
	choices  atomic.Pointer[[]string]
}

// Open takes over the terminal, if there is one, until [Console.Close].
func Open(prompt string) (*Console, error) {
	c := &Console{restore: func() {}}
	in := int(os.Stdin.Fd())
	if !term.IsTerminal(in) || !term.IsTerminal(int(os.Stdout.Fd())) {
		return c, nil
	}
	before, err := term.MakeRaw(in)
	if err != nil {
		return nil, err
	}
	c.restore = sync.OnceFunc(func() {
		os.Stdout.WriteString(eraseLine)
		term.Restore(in, before)
	})
	if err := keepSignalsAndNewlines(in); err != nil {
		c.restore()
		return nil, err
	}
	c.terminal = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stdout}, prompt)
	c.terminal.AutoCompleteCallback = c.onKey
	c.Offer(nil)
	return c, nil
}

// Interactive reports whether there is a prompt.
func (c *Console) Interactive() bool { return c.terminal != nil }

// Close gives the terminal back. It may be called more than once, from any goroutine.
func (c *Console) Close() { c.restore() }

// Write prints above the prompt.
func (c *Console) Write(p []byte) (int, error) {
	if c.terminal == nil {
		return os.Stdout.Write(p)
	}
	c.measure()
	return c.terminal.Write(p)
}

func (c *Console) measure() {
	if width, height, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		c.terminal.SetSize(width, height)
	}
}

// Lines returns what is typed at the prompt or, without one, what piped holds. The channel is
// closed at the end of input.
func (c *Console) Lines(piped io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		if c.terminal == nil {
			in := bufio.NewScanner(piped)
			in.Buffer(nil, math.MaxInt) // a line past the usual limit would end the input
			for in.Scan() {
				lines <- in.Text()
			}
			return
		}
		for {
			c.measure()
			line, err := c.terminal.ReadLine()
			if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
				return
			}
			lines <- line
		}
	}()
	return lines
}

// Offer sets the lines that Tab completes.
func (c *Console) Offer(choices []string) { c.choices.Store(&choices) }

func (c *Console) onKey(line string, cursor int, key rune) (string, int, bool) {
	if key != '\t' {
		return "", 0, false
	}
	typed, options := complete(line[:cursor], *c.choices.Load())
	if len(options) > 1 && typed == line[:cursor] {
		c.Write([]byte(strings.Join(options, "  ") + "\n"))
	}
	return typed + line[cursor:], len(typed), true
}

// complete extends the last word of typed as far as the choices agree, and returns
// the words that it could become.
func complete(typed string, choices []string) (extended string, options []string) {
	start := strings.LastIndexByte(typed, ' ') + 1
	for _, choice := range choices {
		if strings.HasPrefix(choice, typed) {
			word, _, _ := strings.Cut(choice[start:], " ")
			options = append(options, word)
		}
	}
	slices.Sort(options)
	switch options = slices.Compact(options); len(options) {
	case 0:
		return typed, nil
	case 1:
		return typed[:start] + options[0] + " ", options
	}
	first, last, n := options[0], options[len(options)-1], 0
	for n < len(first) && first[n] == last[n] {
		n++
	}
	return typed[:start] + first[:n], options
}
