package build

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"abikit/internal/sdk"
)

// buildGo builds the main package into library, for whatever the C compiler builds for.
func (b *builder) buildGo(ctx context.Context, library string) error {
	if _, err := exec.LookPath("go"); err != nil {
		return fmt.Errorf("%s is a Go plugin: %w", b.dir, err)
	}
	goos, goarch := "linux", "amd64"
	switch b.tools.kind {
	case sdk.MSVC, sdk.ClangMSVC:
		return errors.New("cgo needs MinGW on Windows: install it, or set CC to its gcc")
	case sdk.MinGW:
		goos = "windows"
	case sdk.Apple:
		goos = "darwin"
	}
	if b.tools.defines("__aarch64__") {
		goarch = "arm64"
	}
	words := []string{"go", "build", "-buildmode=c-shared", "-buildvcs=false", "-o", library}
	if b.options.Debug {
		words = append(words, "-gcflags=all=-N -l")
	}
	if b.tools.kind&sdk.ELF != 0 { // for a DLL, Go writes an export list of its own
		words = append(words, "-ldflags=-extldflags '"+goWords(b.flags(sdk.Link, sdk.C))+"'")
	}
	cmd := command(ctx, append(words, "."))
	cmd.Dir = b.dir
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=1", "GOOS="+goos, "GOARCH="+goarch, "CC="+goWords(b.tools.commands[sdk.C]))
	b.readByGo(ctx, cmd.Env)
	return b.output.run(ctx, cmd)
}

// goWords joins words so that the go command splits them again.
func goWords(words []string) string { return `"` + strings.Join(words, `" "`) + `"` }
