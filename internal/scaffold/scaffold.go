// Package scaffold starts a plugin: a small project that builds, and that passes
// its own scenario.
package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"abikit/core/ru"
	"abikit/internal/family"
	"abikit/internal/modcopy"
	"abikit/internal/owned"
	"abikit/internal/sdk"
	"abikit/internal/spec"
)

// Languages lists the choices of language.
var Languages = []string{"c", "cpp", "go", "rust", "lua", "data"}

// sdkFolder holds a project's own copy of the SDK, for editors, CMake and cargo.
const sdkFolder = "sdk"

// A project is the templates of its layers. NAME in a path is the plugin's name.
//
//go:embed all:templates
var templates embed.FS

// project is what the templates know.
type project struct {
	Name, API, Language string
	*family.Family
}

// New makes a project in dir, which names the plugin and must be missing or empty.
// An empty api stands for the first that the language suits.
func New(dir, api, language string) error {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	known, err := family.Find(dir)
	if err != nil {
		return err
	}
	suited := slices.DeleteFunc(known.Names(), func(api string) bool {
		return !hasLayer(api+"-"+language) && (starters[language] == nil || !known.Named(api).StandsIn)
	})
	p := project{Name: filepath.Base(abs), API: cmp.Or(api, append(suited, "")[0]), Language: language}
	switch p.Family = known.Named(p.API); {
	case p.Family == nil:
		return fmt.Errorf("there is no API named %q: choose %s, or go to the folder of the abi.yaml that has it", api, strings.Join(known.Names(), " or "))
	case !slices.Contains(suited, p.API):
		return fmt.Errorf("--lang %s is only for --api %s", language, strings.Join(suited, " or "))
	}
	if err := errors.Join(p.checkName(), checkEmpty(dir)); err != nil {
		return err
	}
	_, missing := os.Stat(dir)
	err = p.write(dir)
	if err != nil {
		undo(dir, missing != nil)
	}
	return err
}

func hasLayer(name string) bool {
	_, err := templates.ReadDir(path.Join("templates", name))
	return err == nil
}

func (p project) checkName() error {
	if err := p.CheckName(p.Name); err != nil {
		return fmt.Errorf("%q cannot name a %s plugin: %w", p.Name, p.API, err)
	}
	return nil
}

// checkEmpty also accepts a new clone of an empty repository.
func checkEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != ".git" }) {
		return fmt.Errorf("%s is not empty: choose another name, or move it away", dir)
	}
	return err
}

// undo removes half a project, which would stand in the way of the next try.
func undo(dir string, isNew bool) {
	entries, _ := os.ReadDir(dir)
	for _, made := range entries {
		if made.Name() != ".git" {
			os.RemoveAll(filepath.Join(dir, made.Name()))
		}
	}
	if isNew && len(entries) > 0 {
		os.Remove(dir)
	}
}

func (p project) write(dir string) error {
	apis, err := sdk.Find(family.SpecFolder(dir), p.API)
	if err != nil {
		return err
	}
	apis = sdk.Narrow(apis, p.API)
	layers, files := []string{"all", p.API, p.API + "-" + p.Language}, owned.Files{}
	if p.StandsIn {
		plan := newPlan(p, apis)
		if files, err = starters[p.Language](plan); err != nil {
			return err
		}
		layers, files["scenario.txt"] = []string{"all", "own"}, plan.scenario()
	}
	if p.IsC() {
		layers = append(layers, "c")
	} else if p.IsGo() && !p.StandsIn {
		layers = append(layers, "go")
	} else if p.IsRust() {
		layers = append(layers, "rust")
	}
	for _, layer := range layers {
		if err := p.render(path.Join("templates", layer), files); err != nil {
			return err
		}
	}
	_, err = files.Write(dir, owned.Claim{})
	switch {
	case err != nil:
	case p.IsC():
		err = writeSDK(dir, apis)
	case p.IsRust():
		err = writeCrate(dir, apis)
	case p.Language == "lua":
		err = writeStubs(dir, p.Family)
	case p.IsGo() && p.StandsIn:
		_, err = modcopy.Provide(dir, modcopy.Bindings)
	case p.IsGo():
		_, err = modcopy.Provide(dir, modcopy.Plugins)
	}
	return err
}

func (p project) render(layer string, files owned.Files) error {
	return fs.WalkDir(templates, layer, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := templates.ReadFile(name)
		if err != nil {
			return err
		}
		// C and Lua are full of doubled braces.
		t, err := template.New(name).Delims("«", "»").Parse(string(source))
		if err != nil {
			return err
		}
		var text bytes.Buffer
		err = t.Execute(&text, p)
		name = strings.TrimSuffix(strings.TrimPrefix(name, layer+"/"), ".tmpl")
		files[strings.Replace(name, "NAME", p.Stem(), 1)] = text.Bytes()
		return err
	})
}

func writeSDK(dir string, apis *spec.Spec) error {
	files, err := sdk.Files(apis, sdk.Native)
	if err != nil {
		return err
	}
	return sdk.Write(filepath.Join(dir, sdkFolder), files)
}

func writeStubs(dir string, f *family.Family) error {
	files, err := sdk.Parts(f, sdk.Stubs)
	if err != nil {
		return err
	}
	return sdk.Write(filepath.Join(dir, sdkFolder), files)
}

// IsC reports whether the project is in C or C++.
func (p project) IsC() bool { return p.Language == "c" || p.Language == "cpp" }

// IsGo reports whether the project is in Go.
func (p project) IsGo() bool { return p.Language == "go" }

// Stem is the name as it can start a file's name, or a word of a command line.
func (p project) Stem() string {
	if p.Name[0] == '-' {
		return "plugin" + p.Name
	}
	return p.Name
}

// Command is the name, or the nearest thing to it that Ready Up takes both in chat
// and on the console.
func (p project) Command() string {
	name := strings.ReplaceAll(p.Name, "-", "_")
	for {
		name = name[:min(len(name), maxCommand)]
		if ru.CanRegister(ru.ConsoleCommand, name) && ru.CanRegister(ru.ChatCommand, "."+name) {
			return name
		}
		name = "greet_" + name
	}
}

// maxCommand is the length of the longest chat command, without its dot.
const maxCommand = 31
