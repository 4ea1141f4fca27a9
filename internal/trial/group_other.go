//go:build !linux && !windows

package trial

import (
	"os/exec"

	"abikit/core/native"
)

func startGroup(*exec.Cmd) (killAll func(), err error) { return nil, native.ErrUnsupported }
