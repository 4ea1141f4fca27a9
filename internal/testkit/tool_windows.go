package testkit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
)

var underWine = syscall.NewLazyDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil

// runTool runs a program of the build machine in dir and returns its output.
func runTool(dir string, command ...string) ([]byte, error) {
	if underWine {
		return runOutsideWine(dir, command)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	return cmd.CombinedOutput()
}

// runOutsideWine talks through files, because Wine starts a Unix program but
// gives neither its output nor a way to wait for it.
func runOutsideWine(dir string, command []string) ([]byte, error) {
	spool, err := os.MkdirTemp("", "tool")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(spool)
	in := func(name string) string { return filepath.Join(spool, name) }
	if dir == "" {
		dir = spool
	}
	script := fmt.Sprintf("export PATH=\"$ABIKIT_UNIX_PATH\"\n(cd %s && %s) >%s 2>&1\necho $? >%[4]s.new && mv %[4]s.new %[4]s\n",
		shellWords(dir), shellWords(command...), shellWords(in("output")), shellWords(in("status")))
	if err := os.WriteFile(in("script"), []byte(script), 0o644); err != nil {
		return nil, err
	}
	line, err := syscall.UTF16PtrFromString(`Z:\bin\sh ` + syscall.EscapeArg(unixPaths(in("script"))))
	if err != nil {
		return nil, err
	}
	shell, _ := syscall.UTF16PtrFromString(`Z:\bin\sh`)
	if err := syscall.CreateProcess(shell, line, nil, nil, false, 0, nil, nil, new(syscall.StartupInfo), new(syscall.ProcessInformation)); err != nil {
		return nil, fmt.Errorf("starting a Unix shell: %w", err)
	}
	for deadline := time.Now().Add(10 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if status, err := os.ReadFile(in("status")); err == nil {
			output, err := os.ReadFile(in("output"))
			if code := strings.TrimSpace(string(status)); code != "0" {
				err = errors.New("exit status " + code)
			}
			return output, err
		}
	}
	return nil, errors.New("no answer from the Unix shell; run this test through .ci/cross")
}

// Wine shows the Unix root as drive Z, and .ci/cross keeps the tests' files on it.
var winePath = regexp.MustCompile(`[Zz]:\\.*`)

func unixPaths(word string) string {
	return winePath.ReplaceAllStringFunc(word, func(path string) string { return filepath.ToSlash(path[2:]) })
}

func shellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(unixPaths(word), "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
