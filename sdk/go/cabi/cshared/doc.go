// Package cshared is the cabi.Bridge of a plugin built with
// -buildmode=c-shared. It needs only cgo, so the plugin runs in any host.
//
// It supports linux/amd64, linux/arm64 and windows/amd64, and is empty without cgo.
package cshared
