// Package abikit carries the files that the commands need outside a checkout.
package abikit

import "embed"

// Files holds the spec and its releases.
//
//go:embed spec/*.yaml versions/*/*.yaml
var Files embed.FS
