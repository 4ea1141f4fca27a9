// Package abikit carries the files that the commands need outside a checkout.
//
// The patterns name whole folders wherever they can, so that abigen still builds
// with every generated file deleted.
package abikit

import "embed"

// Files holds the spec, its releases, and the C SDK's hand-written headers.
//
//go:embed spec/*.yaml versions sdk/c/include/abikit
var Files embed.FS

// Source holds the packages that other modules build on.
//
//go:embed go.mod go.sum core sdk/go internal/atomicfile internal/catalog internal/textlog internal/scratch
var Source embed.FS
