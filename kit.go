package abikit

import "embed"

// Kit holds what the C SDK is made from: the spec, and the hand-written headers.
//
//go:embed spec/*.yaml sdk/c/include/abikit
var Kit embed.FS
