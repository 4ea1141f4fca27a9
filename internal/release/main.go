// Command release builds the archives of ru and abigen, and their checksums. Run it
// from the root of the module. The same sources, version and Go release give the
// same bytes on any machine.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"abikit/internal/atomicfile"
)

const allTargets = "linux/amd64 linux/arm64 windows/amd64 darwin/amd64 darwin/arm64"

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "the version to stamp, such as 1.2.0")
	out := flag.String("out", "dist", "the folder to write to")
	targets := flag.String("targets", allTargets, "the platforms to build for")
	flag.Parse()
	if err := release(*version, *out, strings.Fields(*targets)); err != nil {
		log.Fatal("release: ", err)
	}
}

var validVersion = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+_-]*$`)

func release(version, out string, targets []string) error {
	if !validVersion.MatchString(version) {
		return fmt.Errorf("%q is not a version such as 1.2.0", version)
	}
	var sums []byte
	for _, target := range targets {
		goos, goarch, _ := strings.Cut(target, "/")
		files, err := contents(version, goos, goarch)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		folder := fmt.Sprintf("abikit-%s-%s-%s", version, goos, goarch)
		name, pack := folder+".tar.gz", writeTarGz
		if goos == "windows" {
			name, pack = folder+".zip", writeZip
		}
		var archive bytes.Buffer
		if err := pack(&archive, folder, files); err != nil {
			return err
		}
		if err := atomicfile.Write(filepath.Join(out, name), archive.Bytes(), 0o644); err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, name))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
	}
	return atomicfile.Write(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

// contents returns the programs and the manual.
func contents(version, goos, goarch string) ([]file, error) {
	bin, err := os.MkdirTemp("", "abikit-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(bin)
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w -X abikit/internal/cliapp.version="+version, "-o", bin, "./cmd/ru", "./cmd/abigen")
	build.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0",
		"GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOWORK=off")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	programs, programsErr := readFiles(os.DirFS(bin), 0o755, "*")
	manual, manualErr := readFiles(os.DirFS("."), 0o644, "README.md", "LICENSE*", "docs/*.md", "docs/*/*.md")
	return append(programs, manual...), errors.Join(programsErr, manualErr)
}

func readFiles(root fs.FS, mode fs.FileMode, patterns ...string) (files []file, err error) {
	for _, pattern := range patterns {
		names, err := fs.Glob(root, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			data, err := fs.ReadFile(root, name)
			if err != nil {
				return nil, err
			}
			files = append(files, file{name, mode, data})
		}
	}
	return files, nil
}
