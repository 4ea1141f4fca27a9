package cabi

import "fmt"

// Version is the major and minor of an API.
type Version struct{ Major, Minor int }

// Unpack takes apart a version stored as major<<minorBits | minor.
func Unpack[T Integer](packed T, minorBits int) Version {
	return Version{int(uint64(packed) >> minorBits), int(uint64(packed) & (1<<minorBits - 1))}
}

// Pack is the reverse of [Unpack].
func (v Version) Pack(minorBits int) uint64 { return uint64(v.Major)<<minorBits | uint64(v.Minor) }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// Admit is the version gate of a core at version v: it returns a
// *[VersionError] unless a plugin that needs the given version may load.
func (v Version) Admit(needs Version) error {
	if needs.Major != v.Major || needs.Minor > v.Minor {
		return &VersionError{Needs: needs, Core: v}
	}
	return nil
}
