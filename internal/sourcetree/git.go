package sourcetree

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// AtRevision returns the project of the git repository around the working
// folder, as one commit has it. What lies outside the repository is read from disk.
func AtRevision(name string) (*Tree, error) {
	if !hasGit() {
		return nil, fmt.Errorf("cannot read git:%s, since git is not installed; install it, or name a folder that holds that release", name)
	}
	up, err := git("rev-parse", "--show-cdup")
	if err != nil {
		return nil, fmt.Errorf("cannot read git:%s: %w", name, err)
	}
	top := absolute("./" + strings.TrimSpace(up))
	rev := &revision{top: top, entries: map[string]entry{top: {mode: folderMode}}}
	if name == "" || rev.add(top, "", name) != nil {
		return nil, fmt.Errorf("git has no revision %q; in a shallow clone, fetch it first", name)
	}
	t := &Tree{store: rev, root: top, anchor: top, base: top, origin: "git:" + name + ":"}
	if isCheckout(top) {
		t.working = &Tree{store: &rev.outside, root: top, anchor: top, base: top, depth: anyDepth}
	}
	return t, nil
}

func hasGit() bool {
	_, err := exec.LookPath("git")
	return err == nil
}

func git(args ...string) (string, error) {
	out, err := exec.Command("git", args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return string(out), err
}

// The modes of what git holds, other than files.
const (
	folderMode    = "040000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// revision is the files of a commit and of its submodules, under the paths that
// a checkout would give them.
type revision struct {
	top          string
	entries      map[string]entry // a submodule that is at hand is a folder
	repositories []*repository
	outside      disk
}

type entry struct {
	mode, object string
	in           *repository
}

// add enters a commit's files below dir. An empty gitDir is the repository around the working folder.
func (r *revision) add(dir, gitDir, commit string) error {
	repo := new(repository)
	if gitDir != "" {
		repo.flags = []string{"--git-dir", gitDir}
	}
	out, err := git(append(repo.flags, "ls-tree", "-r", "-t", "-z", "--full-tree", "--end-of-options", commit)...)
	if err != nil {
		return err
	}
	r.repositories = append(r.repositories, repo)
	for line := range strings.SplitSeq(out, "\x00") { // MODE TYPE OBJECT\tNAME
		about, name, ok := strings.Cut(line, "\t")
		if !ok {
			continue
		}
		path, e := filepath.Join(dir, name), entry{about[:len(folderMode)], about[strings.LastIndexByte(about, ' ')+1:], repo}
		if e.mode == submoduleMode && r.addSubmodule(path, e.object) {
			e.mode = folderMode
		}
		r.entries[path] = e
	}
	return nil
}

// addSubmodule also looks where git keeps one that the working tree has since moved or dropped.
func (r *revision) addSubmodule(path, commit string) (found bool) {
	name, _ := within(r.top, path)
	return slices.ContainsFunc([]string{filepath.Join(path, ".git"), filepath.Join(r.top, ".git", "modules", name)}, func(gitDir string) bool {
		_, err := os.Stat(gitDir)
		return err == nil && r.add(path, gitDir, commit) == nil
	})
}

func (r *revision) list(into *listing) {
	for path, e := range r.entries {
		switch e.mode {
		case folderMode:
		case submoduleMode:
			into.missing[path] = e.object
		default:
			into.files = append(into.files, path)
		}
	}
}

func (r *revision) stat(path string) (string, kind) {
	const maxLinks = 40 // as Linux has it
	for range maxLinks {
		if !contains(r.top, path) {
			return r.outside.stat(path)
		}
		known := path
		for r.entries[known].mode == "" {
			known = filepath.Dir(known)
		}
		switch e := r.entries[known]; {
		case e.mode == linkMode:
			target, err := e.in.read(e.object)
			if err != nil {
				return "", nothing
			}
			rest, _ := within(known, path)
			path = filepath.Join(string(target), rest)
			if !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(known), path)
			}
		case known != path:
			return "", nothing
		case e.mode == folderMode || e.mode == submoduleMode:
			return path, folder
		default:
			return path, file
		}
	}
	return "", nothing
}

func (r *revision) read(path string) ([]byte, error) {
	end, k := r.stat(path)
	if k != file {
		return nil, &fs.PathError{Path: path, Err: fs.ErrNotExist}
	}
	e, tracked := r.entries[end]
	if !tracked {
		return r.outside.read(end)
	}
	data, err := e.in.read(e.object)
	if err != nil {
		return nil, &fs.PathError{Path: path, Err: err}
	}
	return data, nil
}

func (r *revision) close() {
	for _, repo := range r.repositories {
		if repo.ask != nil {
			repo.ask.Close()
			repo.process.Wait() // every answer has been read and checked
		}
	}
}

// repository reads objects through one git process, which starts with the first.
type repository struct {
	flags []string

	mu      sync.Mutex
	objects map[string][]byte
	process *exec.Cmd
	ask     io.WriteCloser
	answer  *bufio.Reader
}

func (r *repository) start() error {
	r.process = exec.Command("git", append(r.flags, "cat-file", "--batch")...)
	ask, askErr := r.process.StdinPipe()
	answer, answerErr := r.process.StdoutPipe()
	if err := errors.Join(askErr, answerErr, r.process.Start()); err != nil {
		return err
	}
	r.ask, r.answer, r.objects = ask, bufio.NewReader(answer), map[string][]byte{}
	return nil
}

func (r *repository) read(object string) ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if data, ok := r.objects[object]; ok {
		return data, nil
	}
	if r.ask == nil {
		if err := r.start(); err != nil {
			return nil, err
		}
	}
	if _, err := fmt.Fprintln(r.ask, object); err != nil {
		return nil, err
	}
	// The answer is "OBJECT missing", or "OBJECT blob SIZE", that many bytes and a newline.
	line, err := r.answer.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	size, err := strconv.Atoi(strings.TrimSpace(line[strings.LastIndexByte(line, ' ')+1:]))
	if err != nil {
		return nil, errors.New("the repository lists it, but lacks its contents; fetch them")
	}
	data := make([]byte, min(size, maxFile))
	if _, err := io.ReadFull(r.answer, data); err != nil {
		return nil, err
	}
	r.objects[object] = data
	_, err = r.answer.Discard(size - len(data) + 1)
	return data, err
}

// listCheckout lists a working tree and its submodules, without what git ignores.
func listCheckout(top string, into *listing) error {
	out, err := git("-C", top, "--git-dir", ".git", "ls-files", "-z", "--stage", "--others", "--exclude-standard", "-t")
	if err != nil {
		return err
	}
	for line := range strings.SplitSeq(out, "\x00") { // "? NAME", or "TAG MODE OBJECT STAGE\tNAME"
		name, untracked := strings.CutPrefix(line, "? ")
		var about string
		if !untracked {
			about, name, _ = strings.Cut(line, "\t")
		}
		path, before := filepath.Join(top, name), len(into.files)
		switch isSubmodule := strings.HasPrefix(about[min(2, len(about)):], submoduleMode); {
		case name == "":
		case isSubmodule && !isCheckout(path):
			into.missing[path] = strings.Fields(about)[2]
		case isSubmodule || strings.HasSuffix(name, "/"): // or a clone that the project does not track
			if err := listCheckout(path, into); err != nil {
				return err
			}
		default:
			into.files = append(into.files, path)
		}
		for _, path := range into.files[before:] {
			into.untracked[path] = into.untracked[path] || untracked
		}
	}
	return nil
}
