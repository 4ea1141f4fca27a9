package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"abikit/internal/lazy"
)

// output runs commands, and keeps the messages of each together.
type output struct {
	mu      sync.Mutex
	log     io.Writer
	verbose bool
}

func command(ctx context.Context, words []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.WaitDelay = time.Second // the children of a cancelled compiler hold its pipe
	return cmd
}

// run returns [ErrFailed] if the command ran and failed.
func (o *output) run(ctx context.Context, cmd *exec.Cmd) error {
	var said bytes.Buffer
	if cmd.Stderr = &said; cmd.Stdout == nil {
		cmd.Stdout = &said
	}
	err := cmd.Run()
	messages := said.Bytes()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.log != nil {
		if o.verbose {
			fmt.Fprintln(o.log, shellLine(cmd.Args))
		}
		o.log.Write([]byte(Shorten(string(messages))))
	}
	switch exit, failed := errors.AsType[*exec.ExitError](err); {
	case errors.Is(err, exec.ErrWaitDelay):
		return nil // it succeeded, and left a server behind as compiler caches do
	case failed && len(messages) == 0:
		return fmt.Errorf("%w: %s: %v", ErrFailed, cmd.Args[0], exit)
	case failed:
		return ErrFailed
	}
	return err
}

// commandIn returns the words of a variable that names a program, whose path may
// hold spaces.
func commandIn(variable string) []string {
	if value := os.Getenv(variable); strings.Contains(value, " ") {
		if _, err := exec.LookPath(value); err == nil {
			return []string{value}
		}
	}
	return wordsIn(variable)
}

func wordsIn(variable string) []string { return splitWords(os.Getenv(variable)) }

var (
	shellWord  = lazy.Regexp(`(?:"[^"]*"|'[^']*'|\S)+`)
	quotedPart = lazy.Regexp(`"([^"]*)"|'([^']*)'`)
	plainWord  = lazy.Regexp(`^[\w@%+=:,./-]+$`)
)

// splitWords splits at spaces outside quotes. A backslash is a character like any
// other, as Windows paths need.
func splitWords(text string) (words []string) {
	for _, word := range shellWord().FindAllString(text, -1) {
		word = quotedPart().ReplaceAllString(word, "$1$2")
		if word != "" {
			words = append(words, word)
		}
	}
	return words
}

// shellLine spells a command so that it can be pasted into a POSIX shell.
func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Shorten makes the paths in text that lie below the working folder relative to it.
func Shorten(text string) string {
	below := regexp.MustCompile(`(^|[\s'"(])` + regexp.QuoteMeta(absolute(".")+string(filepath.Separator)))
	return below.ReplaceAllString(text, "$1")
}
