package scaffold

import (
	"path/filepath"

	"abikit/internal/gen/rustgen"
	"abikit/internal/owned"
	"abikit/internal/sdk"
	"abikit/internal/spec"
)

func rustStarter(p *plan) (owned.Files, error) {
	s := rustgen.Starter{API: p.API, Name: p.Name, Greeting: p.Greeting(), Register: p.Register, Greet: p.Greet, Offers: hasExtension, Counts: p.counts}
	files, err := s.Files(p.Set)
	p.Register, p.Greet = s.Register, s.Greet
	return files, err
}

// writeCrate puts the bindings where ru sdk does.
func writeCrate(dir string, apis *spec.Spec) error {
	files, err := sdk.Files(apis, spec.Only(spec.Rust))
	if err != nil {
		return err
	}
	return sdk.Write(filepath.Join(dir, sdkFolder, spec.Rust.String()), files)
}

// IsRust reports whether the project is in Rust.
func (p project) IsRust() bool { return p.Language == "rust" }

// CargoPackage is the name as cargo takes it.
func (p project) CargoPackage() string {
	if first := p.Name[0]; first == '-' || '0' <= first && first <= '9' || p.Name == rustgen.Crate {
		return "plugin-" + p.Name
	}
	return p.Name
}
