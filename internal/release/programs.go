package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

var programs = []string{"ru", "abigen"}

// toolchain runs the go command for one platform.
type toolchain struct{ goos, goarch string }

func (t toolchain) run(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+t.goos, "GOARCH="+t.goarch, "CGO_ENABLED=0",
		"GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOWORK=off")
	cmd.Stderr = os.Stderr
	return cmd.Output()
}

// build calls use with a folder that holds the programs.
func (t toolchain) build(version string, use func(bin string) ([]file, error)) ([]file, error) {
	bin, err := os.MkdirTemp("", "abikit-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(bin)
	if _, err := t.run("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X abikit/internal/cliapp.version="+version, "-o", bin, "./cmd/..."); err != nil {
		return nil, err
	}
	return use(bin)
}

// platformFiles returns the programs, and the notices of what is linked into them.
func platformFiles(version, goos, goarch string) ([]file, error) {
	t := toolchain{goos, goarch}
	files, err := t.build(version, func(bin string) ([]file, error) { return readTree(os.DirFS(bin), ".", 0o755) })
	if err != nil {
		return nil, err
	}
	notices, err := t.notices()
	return append(files, file{"NOTICES.txt", 0o644, notices}), err
}

// printed returns the manual pages and the completions, which the programs print themselves.
func printed(version string) ([]file, error) {
	return toolchain{runtime.GOOS, runtime.GOARCH}.build(version, func(bin string) (files []file, err error) {
		for _, program := range programs {
			for _, out := range [][2]string{
				{"man", "man/man1/%s.1"}, {"completion bash", "bash-completion/completions/%s"},
				{"completion zsh", "zsh/site-functions/_%s"}, {"completion fish", "fish/vendor_completions.d/%s.fish"},
			} {
				text, err := exec.Command(filepath.Join(bin, program), strings.Fields(out[0])...).Output()
				if err != nil {
					return nil, fmt.Errorf("%s %s: %w", program, out[0], err)
				}
				files = append(files, file{"share/" + fmt.Sprintf(out[1], program), 0o644, text})
			}
		}
		return files, nil
	})
}

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([.-](md|txt|mit|apache|bsd))?$`)

// notices joins the licence files that lie in or above each linked package, within its module.
func (t toolchain) notices() ([]byte, error) {
	list, err := t.run("list", "-deps", "-f", "{{.Dir}}\t{{with .Module}}{{.Dir}}\t{{if not .Main}}{{.Path}} {{.Version}}{{end}}{{else}}{{.Root}}\tGo{{end}}", "./cmd/...")
	if err != nil {
		return nil, err
	}
	texts := map[string][]byte{} // by title
	for line := range strings.Lines(string(list)) {
		parts := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		dir, root, module := parts[0], parts[1], parts[2]
		if module == "" { // ours
			continue
		}
		found := false
		for ; len(dir) >= len(root); dir = filepath.Dir(dir) {
			entries, err := os.ReadDir(dir)
			for _, entry := range entries {
				if noticeName.MatchString(entry.Name()) && err == nil {
					path := filepath.Join(dir, entry.Name())
					texts[module+": "+filepath.ToSlash(path[len(root)+1:])], err = os.ReadFile(path)
					found = true
				}
			}
			if err != nil {
				return nil, err
			}
		}
		if !found {
			return nil, fmt.Errorf("%s has no licence file", module)
		}
	}
	all := []byte("The programs in this archive contain the work of others, under these terms.\n")
	for _, title := range slices.Sorted(maps.Keys(texts)) {
		all = fmt.Appendf(all, "\n%s\n%s\n\n%s", title, strings.Repeat("=", len(title)), texts[title])
	}
	return all, nil
}
