// Package compilers names the real C compiler of each target. Tests hold the
// model against them, and the facts about system headers come from them.
package compilers

import (
	"os/exec"
	"slices"
	"strings"

	"abikit/internal/spec"
)

var commands = map[*spec.Target][]string{
	spec.LinuxAMD64:   {"x86_64-linux-gnu-gcc"},
	spec.LinuxARM64:   {"aarch64-linux-gnu-gcc"},
	spec.WindowsAMD64: {"x86_64-w64-mingw32-gcc"},
	// It lays out and preprocesses as MSVC does, but has none of Microsoft's headers.
	spec.WindowsMSVC: {"clang", "--target=x86_64-pc-windows-msvc", "-ffreestanding", "-ferror-limit=0"},
}

// Program returns the name of the target's compiler.
func Program(target *spec.Target) string { return commands[target][0] }

// Command returns the command that gives source to the target's compiler, with warnings off.
func Command(target *spec.Target, source string, args ...string) *exec.Cmd {
	cmd := exec.Command(Program(target), slices.Concat(commands[target][1:], []string{"-w", "-xc"}, args, []string{"-"})...)
	cmd.Stdin = strings.NewReader(source)
	return cmd
}
