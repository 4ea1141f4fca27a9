//go:build linux

package gentest

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"abikit/internal/gen/cgen"
	"abikit/internal/owned"
)

func TestTheTwoCSidesAgree(t *testing.T) {
	api, dir := Invent("yew", rand.New(rand.NewPCG(1, 2)), 30), t.TempDir()
	headers, err := cgen.Files(Spec(t, api))
	if err == nil {
		_, err = owned.Files(headers).Write(dir, owned.Claim{})
	}
	if err != nil {
		t.Fatal(err)
	}
	include := filepath.Join(dir, "include")
	api.Drive(t, include, api.Plugin(t, include))
}
