package scratch

import "golang.org/x/sys/unix"

func forbidsCode(dir string) bool {
	var system unix.Statfs_t
	return unix.Statfs(dir, &system) == nil && system.Flags&unix.ST_NOEXEC != 0
}
