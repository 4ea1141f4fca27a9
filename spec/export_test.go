package spec

import (
	"maps"
	"slices"
)

func AllScalars() []Scalar { return slices.Sorted(maps.Keys(LinuxAMD64.scalars)) }
