// Package abikit carries the files that the commands need outside a checkout.
package abikit

import "embed"

// Files holds the spec, its releases, and the C SDK's hand-written headers.
//
//go:embed spec/*.yaml versions/*/*.yaml sdk/c/include/abikit
var Files embed.FS
