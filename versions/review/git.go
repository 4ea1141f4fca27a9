package review

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"abikit/spec"
)

// revision is the working tree as it was in one commit. It takes the working
// tree's paths, so that includes and -I folders resolve as they do there; what
// lies outside the repository is read from disk.
type revision struct {
	name, tree string
	top        string // the repository's folder, as a path from the working one

	mu      sync.Mutex
	process *exec.Cmd
	ask     io.WriteCloser
	answer  *bufio.Reader
}

func openRevision(name string) (*revision, error) {
	top, err := git("rev-parse", "--show-cdup")
	if err != nil {
		return nil, fmt.Errorf("cannot read git:%s: %w", name, err)
	}
	tree, err := git("rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{tree}")
	if err != nil || name == "" {
		return nil, fmt.Errorf("git has no revision %q; in a shallow clone, fetch it first", name)
	}
	r := &revision{name: name, tree: tree, top: filepath.Clean(top), process: exec.Command("git", "cat-file", "--batch", "--follow-symlinks")}
	if r.ask, err = r.process.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := r.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	r.answer = bufio.NewReader(out)
	return r, r.process.Start()
}

func git(args ...string) (string, error) {
	out, err := exec.Command("git", args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return strings.TrimSpace(string(out)), err
}

func (r *revision) close() {
	r.ask.Close()
	r.process.Wait() // every answer has been read and checked
}

// workingPath resolves the PATH of REV:PATH as git does: from the top of the
// repository, unless it begins with ./ or ../.
func (r *revision) workingPath(path string) string {
	if strings.HasPrefix(path, "./") || strings.HasPrefix(path, "../") {
		return filepath.Clean(path)
	}
	return filepath.Join(r.top, path)
}

func (r *revision) treePath(path string) (name string, inside bool) {
	top, _ := filepath.Abs(r.top)
	abs, _ := filepath.Abs(path)
	name, inside = within(top, abs)
	return filepath.ToSlash(name), inside
}

// ReadFile returns the file that the working tree had at path.
func (r *revision) ReadFile(path string) ([]byte, error) {
	name, inside := r.treePath(path)
	if !inside {
		return readOutside(path)
	}
	missing := &fs.PathError{Op: "read", Path: "git:" + r.name + ":" + name, Err: fs.ErrNotExist}
	if strings.ContainsAny(name, "\r\n") {
		return nil, missing
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, err := fmt.Fprintf(r.ask, "%s:%s\n", r.tree, name); err != nil {
		return nil, err
	}
	// The answer is "NAME missing", or a line that ends in a size, that many bytes and a newline.
	line, err := r.answer.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	fields := strings.Fields(line)
	size, err := strconv.Atoi(fields[len(fields)-1])
	if err != nil {
		return nil, missing
	}
	data := make([]byte, min(size, maxFile))
	if _, err = io.ReadFull(r.answer, data); err == nil {
		_, err = r.answer.Discard(size - len(data) + 1)
	}
	if err == nil && fields[1] != "blob" {
		err = missing
	} else if err == nil && size > maxFile {
		err = fmt.Errorf("%s is larger than %d MiB", missing.Path, maxFile>>20)
	}
	return data, err
}

// maxFile is above what the readers of specs and headers accept.
const maxFile = 8 * spec.MaxBytes

func readOutside(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxFile))
}

// Open makes a revision an [fs.FS] for reading whole files.
func (r *revision) Open(path string) (fs.File, error) {
	data, err := r.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return blob{bytes.NewReader(data)}, nil
}

type blob struct{ *bytes.Reader }

func (blob) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }
func (blob) Close() error               { return nil }
