//go:build linux

package rustgen_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"abikit/internal/gen/cgen"
	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

const (
	cBitfield = `{ %s r; memset(&r, 0x33, sizeof r); r.%s = bits; printf("%%lld", (long long)r.%[2]s);
for (size_t i = 0; i < sizeof r; i++) printf(" %%d", ((unsigned char *)&r)[i]); puts(" %[1]s.%[2]s"); }
`
	rustBitfield = `{ let mut room = MaybeUninit::<abi::%[3]s::raw::%[1]s>::uninit(); room.as_mut_ptr().write_bytes(0x33, 1);
let r = room.assume_init_mut(); r.set_%[2]s(BITS as _); print!("{}", r.%[2]s() as i64);
for byte in std::slice::from_raw_parts(room.as_ptr().cast::<u8>(), size_of_val(&room)) { print!(" {byte}") } println!(" %[1]s.%[2]s"); }
`
)

// The crate's own asserts hold sizes and offsets, but only a run shows where the bits go.
func TestBitfieldsAreWhereCHasThem(t *testing.T) {
	t.Parallel()
	all, want, rust := new(spec.Spec), "", ""
	for seed := range testkit.Rounds(8) {
		s, c, dir := spectest.Layouts().Example(seed), "", t.TempDir()
		api := s.APIs[0]
		api.Name = fmt.Sprint("layout", seed)
		for record := range api.Structs() {
			for _, f := range record.Fields {
				if f.Bitfield && f.Name != "" && record.Name != "" {
					c, rust = c+fmt.Sprintf(cBitfield, record.Name, f.Name), rust+fmt.Sprintf(rustBitfield, record.Name, f.Name, api.Name)
				}
			}
		}
		headers, err := cgen.Files(s)
		if err != nil {
			t.Fatal(err)
		}
		write(t, dir, headers)
		source := "#include <stdio.h>\n#include <string.h>\n#include <demo.h>\nunsigned long long bits = 0x9abcdef012345675;\nint main(void) {" + c + "}"
		out, err := testkit.Command(testkit.CProgram(t, source, "-w", "-I"+filepath.Join(dir, "include"))).Output()
		if err != nil {
			t.Fatal(err)
		}
		all.APIs, want = append(all.APIs, api), want+string(out)
	}
	dir := crate(t, all)
	write(t, dir, map[string][]byte{"examples/bits.rs": []byte("use std::mem::MaybeUninit;\nconst BITS: u64 = 0x9abcdef012345675;\nfn main() { unsafe {" + rust + "} }")})
	if got := cargo(t, dir, "run", "-q", "--example", "bits"); got != want || want == "" {
		t.Errorf("Rust has\n%s\nand C has\n%s", got, want)
	}
}
