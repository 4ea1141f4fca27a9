//go:build cgo && linux && (amd64 || arm64)

package native_test

import (
	"testing"

	"abikit/core/native/testdata/cgobase"
	"abikit/sdk/go/cabi"
)

func BenchmarkCgoExport(b *testing.B) { benchmarkCallback(b, cabi.Word(cgobase.Identity)) }
