package build

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"abikit/internal/gen/rustgen"
	"abikit/internal/lazy"
	"abikit/internal/lists"
	"abikit/internal/sdk"
)

const cargoFile = "Cargo.toml"

// crate is a Rust plugin.
type crate struct {
	manifest, text []byte // of Cargo.toml, and of the files in src
}

// readCrate returns nil unless dir holds a package that makes a C library.
func readCrate(dir string) (*crate, error) {
	manifest, _ := os.ReadFile(filepath.Join(dir, cargoFile))
	if !bytes.Contains(manifest, []byte("cdylib")) {
		return nil, nil
	}
	c := &crate{manifest: manifest}
	return c, filepath.WalkDir(filepath.Join(dir, "src")+string(filepath.Separator), func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(path) == ".rs" && !strings.HasPrefix(filepath.Base(path), ".") {
			text, err := os.ReadFile(path)
			c.text = append(c.text, text...)
			return err
		}
		return nil // cargo says what is missing
	})
}

// mentions reports whether the code uses an API's module, or names one of its symbols.
func (c *crate) mentions(api string, symbols []string) bool {
	words := []string{rustgen.Module(api) + "::"}
	for _, symbol := range symbols {
		words = append(words, regexp.QuoteMeta(symbol)+`\b`)
	}
	return regexp.MustCompile(`\b(` + strings.Join(words, "|") + `)`).Match(c.text)
}

// infoName finds what a plugin calls itself, where that is a plain string.
var infoName = lazy.Regexp(`Info\s*\{[^}]*?\bname:\s*"([^"\\]+)"`)

// buildRust has cargo build the package into library, for whatever the C compiler builds for.
func (b *builder) buildRust(ctx context.Context, library string) error {
	if _, err := exec.LookPath("cargo"); err != nil {
		return fmt.Errorf("%s is a Rust plugin: %w", b.dir, err)
	}
	dir, err := filepath.Abs(b.dir)
	if err != nil {
		return err
	}
	target := filepath.Join(b.cache.dir, "cargo-"+key([]string{dir}))
	defer b.cache.markUsed(target)
	words := []string{"cargo", "build", "--lib", "--quiet", "--message-format=json-render-diagnostics", "--target-dir", target}
	if b.options.Release && !b.options.Debug {
		words = append(words, "--release")
	}
	cmd := command(ctx, append(words, b.crossFlags()...))
	var messages bytes.Buffer
	cmd.Dir, cmd.Stdout = dir, &messages
	if _, chosen := os.LookupEnv(releaseDebug); !chosen && !bytes.Contains(b.crate.manifest, []byte("[profile.release]")) {
		cmd.Env = append(cmd.Environ(), releaseDebug+"=line-tables-only") // for the stack of a crash
	}
	if err := b.output.run(ctx, cmd); err != nil {
		return err
	}
	built := builtLibrary(&messages)
	if built == "" {
		return fmt.Errorf(`%w: cargo made no C library: put crate-type = ["cdylib"] under [lib] in %s`, ErrFailed, cargoFile)
	}
	stem := strings.TrimSuffix(built, filepath.Ext(built))
	rule, _ := os.ReadFile(stem + ".d")
	b.read(prerequisites(string(rule))...)
	if symbols, err := os.ReadFile(debugDatabase(built)); err == nil {
		b.files[debugDatabase(b.library)] = symbols
	}
	data, err := os.ReadFile(built)
	if err != nil {
		return err
	}
	return os.WriteFile(library, data, 0o755)
}

const releaseDebug = "CARGO_PROFILE_RELEASE_DEBUG"

// crossFlags returns nothing if the C compiler builds for this system.
func (b *builder) crossFlags() []string {
	arch, system := "x86_64", "unknown-linux-gnu"
	if b.tools.defines("__aarch64__") {
		arch = "aarch64"
	}
	switch {
	case b.tools.kind == sdk.MinGW && runtime.GOOS != "windows":
		system = "pc-windows-gnu"
	case b.tools.kind&sdk.ELF == 0 || (arch == "aarch64") == (runtime.GOARCH == "arm64"):
		return nil
	}
	linker := lists.Filter(b.tools.commands[sdk.C], func(word string) bool { return word[0] != '-' }) // the last, as in "ccache gcc"
	return []string{"--target", arch + "-" + system, "--config", fmt.Sprintf("target.%s-%s.linker=%q", arch, system, linker[len(linker)-1])}
}

// builtLibrary finds the last C library among cargo's messages, since dependencies come first.
func builtLibrary(messages *bytes.Buffer) (path string) {
	for line := range bytes.Lines(messages.Bytes()) {
		var artifact struct {
			Target    struct{ Kind []string }
			Filenames []string
		}
		if json.Unmarshal(line, &artifact) != nil || !slices.Contains(artifact.Target.Kind, "cdylib") {
			continue
		}
		for _, name := range artifact.Filenames {
			if slices.Contains([]string{".so", ".dll", ".dylib"}, filepath.Ext(name)) {
				path = name
			}
		}
	}
	return path
}
