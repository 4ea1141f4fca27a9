package native

import (
	"debug/elf"
	"fmt"
	"io"
	"strings"
)

const stbGNUUnique = elf.STB_LOOS

// dynamicSymbol is an import or an export.
type dynamicSymbol struct {
	name       string
	kind       elf.SymType
	infoOffset int64 // of its st_info in the file
}

// pinnedBy says why a library stays mapped that has this export, which the loader allows only once in a process.
func pinnedBy(unique dynamicSymbol) string {
	return fmt.Sprintf("it exports the STB_GNU_UNIQUE symbol %s; build it with -fno-gnu-unique", unique.name)
}

func inspectELF(r *io.SectionReader) (*File, error) {
	file, err := elf.NewFile(r)
	if err != nil {
		return nil, incomplete(err)
	}
	if file.Type != elf.ET_DYN {
		return nil, errNotLibrary
	}
	f := &File{Platform: "linux/" + elfArch(file), Opaque: len(file.Sections) == 0}
	for _, p := range file.Progs {
		if p.Type == elf.PT_TLS {
			f.threadLocalSize = uintptr(p.Memsz)
		}
		if p.Type != elf.PT_LOAD {
			continue
		}
		// The loader maps these unchecked, and touching a missing part is fatal.
		if p.Filesz > uint64(r.Size()) || p.Off > uint64(r.Size())-p.Filesz {
			return nil, errIncomplete
		}
		if p.Flags&elf.PF_X != 0 {
			code := make([]byte, p.Filesz)
			p.ReadAt(code, 0) // Its size was just checked.
			f.setsFloatMode = f.setsFloatMode || setsFloatMode(code)
		}
		f.size = max(f.size, uintptr(p.Vaddr+p.Memsz))
	}
	if f.Opaque {
		return f, nil
	}
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return nil, incomplete(err)
	}
	const infoField = 4
	table := int64(file.SectionByType(elf.SHT_DYNSYM).Offset) + elf.Sym64Size // past the null symbol
	for i, s := range symbols {
		entry := dynamicSymbol{s.Name, elf.ST_TYPE(s.Info), table + int64(i)*elf.Sym64Size + infoField}
		switch bind := elf.ST_BIND(s.Info); {
		case bind == elf.STB_LOCAL || s.Section == elf.SHN_ABS: // The latter are version names.
		case s.Section == elf.SHN_UNDEF:
			f.Imports = append(f.Imports, Import{Name: s.Name, Library: s.Library, Version: s.Version, Weak: bind == elf.STB_WEAK})
			f.undefined = append(f.undefined, entry)
		default:
			f.Exports = append(f.Exports, s.Name)
			if bind == stbGNUUnique {
				f.unique = append(f.unique, entry)
			}
		}
	}
	if f.unique != nil {
		f.Pinned = pinnedBy(f.unique[0])
	}
	if flags, _ := file.DynValue(elf.DT_FLAGS_1); len(flags) > 0 && elf.DynFlag1(flags[0])&elf.DF_1_NODELETE != 0 {
		f.Pinned = "it was linked with -z nodelete"
	}
	for _, tag := range []elf.DynTag{elf.DT_RPATH, elf.DT_RUNPATH} { // The latter overrides.
		if lists, _ := file.DynString(tag); len(lists) > 0 {
			f.RunPath = strings.Split(lists[0], ":")
		}
	}
	f.Needs, err = file.ImportedLibraries()
	if err != nil {
		return nil, incomplete(err)
	}
	return f, nil
}

func elfArch(file *elf.File) string {
	name := strings.ToLower(strings.TrimPrefix(file.Machine.String(), "EM_"))
	switch {
	case file.Class != elf.ELFCLASS64:
		return name + " (32-bit)"
	case file.Machine == elf.EM_X86_64:
		return "amd64"
	case file.Machine == elf.EM_AARCH64:
		return "arm64"
	}
	return name
}

func elfSymbols(r io.ReaderAt) (s symbolTable) {
	file, err := elf.NewFile(r)
	if err != nil {
		return s
	}
	symbols, err := file.Symbols()
	if err != nil {
		symbols, _ = file.DynamicSymbols() // Stripped.
	}
	for _, found := range symbols {
		if elf.ST_TYPE(found.Info) == elf.STT_FUNC {
			s.functions = append(s.functions, symbol{found.Name, extent{uintptr(found.Value), uintptr(found.Size)}})
		}
	}
	s.debugInfo, _ = file.DWARF() // Reports do without it.
	return s
}
