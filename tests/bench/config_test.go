//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkConfig times config_get on files of 50 keys, beside get_player. The key that is set
// is the last of the last place to be searched.
func BenchmarkConfig(b *testing.B) {
	var others strings.Builder
	for i := range 50 {
		fmt.Fprintf(&others, "key_%d = %[1]d\n", i)
	}
	for _, call := range []string{"config_get", "config_get_unset"} {
		b.Run(call, func(b *testing.B) {
			h := startRU(b, 1)
			must(b, os.WriteFile(filepath.Join(h.dir, ruName(0)+".cfg"), []byte(others.String()), 0o644))
			must(b, os.WriteFile(filepath.Join(h.dir, "readyup.cfg"), fmt.Appendf(nil, "[%s]\n%sseconds = 10", ruName(0), &others), 0o644))
			besideTimed(b, func() float64 { return h.time("get_player", false, 0) }, func() float64 { return h.time(call, false, 0) })
		})
	}
}
