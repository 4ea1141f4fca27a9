package spectest

import (
	_ "embed"
	"testing"

	"abikit/internal/spec"
)

// Two specs that between them use every word for objects, buffers, variants and threads.
var (
	// ChimeYAML has an entry variable, a factory, extensions both ways, variant events and two threads.
	//
	//go:embed chime.yaml
	ChimeYAML string

	// RackYAML has listed descriptors, instance handles, kept memory, computed lengths and structs by value.
	//
	//go:embed rack.yaml
	RackYAML string
)

// Chime loads [ChimeYAML].
func Chime(t testing.TB) *spec.Spec { return Parse(t, ChimeYAML) }

// Rack loads [RackYAML].
func Rack(t testing.TB) *spec.Spec { return Parse(t, RackYAML) }
