package testkit

import (
	"os"
	"os/exec"
	"testing"
)

// OnSmallDisk runs body in a new process, with a file system of its own that is small enough to fill.
func OnSmallDisk(t *testing.T, body func(dir string)) {
	const marker = "ABIKIT_TEST_DISK"
	if dir := os.Getenv(marker); dir != "" {
		body(dir)
		return
	}
	dir := t.TempDir()
	mount := []string{"--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=1m,nr_inodes=64 tmpfs "$0" && "$@"`, dir}
	SkipWithout(t, "unshare and user namespaces", exec.Command("unshare", append(mount, "true")...).Run() == nil)
	cmd := exec.Command("unshare", append(mount, Command(os.Args[0], "-test.run=^"+t.Name()+"$").Args...)...)
	cmd.Env = append(os.Environ(), marker+"="+dir)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
