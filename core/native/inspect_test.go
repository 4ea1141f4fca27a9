package native

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"os"
	"slices"
	"testing"

	"abikit/internal/testkit"
)

// smallDLL exports "load" and "info" from its one section.
func smallDLL(machine uint16) []byte {
	const headerAt, sectionAt, rva = 0x80, 0x200, 0x1000
	exports := struct {
		Directory [10]uint32
		Names     [2]uint32
		Text      [10]byte
	}{[10]uint32{6: 2, 8: rva + 40}, [2]uint32{rva + 48, rva + 53}, [10]byte([]byte("load\x00info\x00"))}
	optional := pe.OptionalHeader64{Magic: 0x20B, SizeOfImage: 2 * rva, NumberOfRvaAndSizes: 16}
	optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress = rva

	file := make([]byte, sectionAt+binary.Size(exports))
	copy(file, "MZ")
	file[0x3C] = headerAt
	binary.Encode(file[headerAt:], binary.LittleEndian, struct {
		Magic    [4]byte
		Header   pe.FileHeader
		Optional pe.OptionalHeader64
		Section  pe.SectionHeader32
	}{
		[4]byte{'P', 'E'},
		pe.FileHeader{Machine: machine, NumberOfSections: 1, SizeOfOptionalHeader: uint16(binary.Size(optional)), Characteristics: pe.IMAGE_FILE_DLL},
		optional,
		pe.SectionHeader32{VirtualAddress: rva, SizeOfRawData: uint32(binary.Size(exports)), PointerToRawData: sectionAt},
	})
	binary.Encode(file[sectionAt:], binary.LittleEndian, exports)
	return file
}

func inspectBytes(data []byte) (*File, error) { return inspect(inMemory(bytes.NewReader(data))) }

func TestDLLIsReadOnAnyPlatform(t *testing.T) {
	dll := smallDLL(pe.IMAGE_FILE_MACHINE_ARM64)
	f, err := inspectBytes(dll)
	if err != nil || f.Platform != "windows/arm64" || !slices.Equal(f.Exports, []string{"info", "load"}) {
		t.Fatalf("got %+v, %v", f, err)
	}
	for size := range dll {
		if _, err := inspectBytes(dll[:size]); err == nil {
			t.Fatalf("the first %d of %d bytes passed", size, len(dll))
		}
	}
}

func FuzzInspect(f *testing.F) {
	library, err := os.ReadFile(testkit.C(f, "int version(void) { return 1; }"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(library)
	f.Add(smallDLL(pe.IMAGE_FILE_MACHINE_AMD64))
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := inspectBytes(data); err == nil && (file.Platform == "" || !slices.IsSorted(file.Exports)) {
			t.Errorf("got %+v", file)
		}
	})
}
