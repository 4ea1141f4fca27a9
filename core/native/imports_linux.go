//go:build linux && (amd64 || arm64)

package native

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"os"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// standIns are the functions that a plugin gets in place of the C library's, by name.
var standIns = map[string]uintptr{"_exit": bareExit, "_Exit": bareExit, "quick_exit": quickExit}

// patchCopy changes the dynamic symbols of l's copy, before that is loaded.
func (l *Library) patchCopy() error {
	patches := l.detachFromOldBuilds()
	for _, s := range l.file.undefined {
		if standIn := standIns[s.name]; standIn != 0 {
			patches = append(patches, s.boundTo(standIn))
		}
	}
	if patches == nil {
		return nil
	}
	file, err := os.OpenFile(l.copy.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	for _, p := range patches {
		_, writeErr := file.WriteAt(p.bytes, p.offset)
		err = errors.Join(err, writeErr)
	}
	return errors.Join(err, file.Close())
}

type patch struct {
	offset int64
	bytes  []byte
}

// boundTo makes an import a hidden symbol with an absolute address, which
// the loader takes as it is. So it holds in constructors too.
func (s dynamicSymbol) boundTo(address uintptr) patch {
	fields := []byte{elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), byte(elf.STV_HIDDEN)}
	fields = binary.LittleEndian.AppendUint16(fields, uint16(elf.SHN_ABS))
	return patch{s.infoOffset, binary.LittleEndian.AppendUint64(fields, uint64(address))}
}

// rebind gives a library that is already loaded another function for one of its imports.
func rebind(handle uintptr, name string, to uintptr) {
	m := linkMapOf(handle)
	symbols, names := m.table(elf.DT_SYMTAB), m.table(elf.DT_STRTAB)
	for table, size := range map[elf.DynTag]elf.DynTag{elf.DT_JMPREL: elf.DT_PLTRELSZ, elf.DT_RELA: elf.DT_RELASZ} {
		for _, r := range unsafe.Slice((*elf.Rela64)(pointer(m.table(table))), m.value(size)/unsafe.Sizeof(elf.Rela64{})) {
			index := uintptr(elf.R_SYM64(r.Info))
			s := (*elf.Sym64)(pointer(symbols + index*elf.Sym64Size))
			if index != 0 && elf.SectionIndex(s.Shndx) == elf.SHN_UNDEF && cString(names+uintptr(s.Name)) == name {
				overwrite(m.base+uintptr(r.Off), to)
			}
		}
	}
}

// value returns an entry of the library's dynamic section, or zero.
func (m *linkMap) value(tag elf.DynTag) uintptr {
	for entry := m.dynamic; wordAt(entry) != uintptr(elf.DT_NULL); entry += unsafe.Sizeof(elf.Dyn64{}) {
		if wordAt(entry) == uintptr(tag) {
			return wordAt(entry + pointerSize)
		}
	}
	return 0
}

// table returns an entry that is an address. The loader has added the base only if the section is writable.
func (m *linkMap) table(tag elf.DynTag) uintptr {
	address := m.value(tag)
	if address < m.base {
		address += m.base
	}
	return address
}

// overwrite sets a word that the loader may have made read-only.
func overwrite(address, value uintptr) {
	size := uintptr(os.Getpagesize())
	page := address &^ (size - 1)
	if !tryStore(address, value) && permit(page, size, readWrite) == nil {
		tryStore(address, value)
		permit(page, size, readOnly)
	}
}

//go:norace
func tryStore(address, value uintptr) (stored bool) {
	defer cabi.ReturnOnWildPointer()()
	*(*uintptr)(pointer(address)) = value
	return true
}
