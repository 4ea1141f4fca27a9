package abikit

import "embed"

// Source holds the packages that other modules build on, for internal/modcopy to
// write out. It names whole folders, so it also builds with no generated file.
//
//go:embed go.mod go.sum core sdk/go internal/atomicfile
var Source embed.FS
