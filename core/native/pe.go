package native

import (
	"bytes"
	"cmp"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
)

func inspectPE(r *io.SectionReader) (*File, error) {
	file, err := pe.NewFile(r)
	if err != nil {
		return nil, incomplete(err)
	}
	if file.Characteristics&pe.IMAGE_FILE_DLL == 0 {
		return nil, errNotLibrary
	}
	f := &File{Platform: "windows/" + peArch(file.Machine)}
	header, is64 := file.OptionalHeader.(*pe.OptionalHeader64)
	if !is64 {
		f.Platform += " (32-bit)"
		return f, nil
	}
	f.size = uintptr(header.SizeOfImage)
	for _, s := range file.Sections {
		if int64(s.Offset)+int64(s.Size) > r.Size() {
			return nil, errIncomplete
		}
		if s.Characteristics&pe.IMAGE_SCN_MEM_EXECUTE != 0 {
			code, _ := s.Data() // Its size was just checked.
			f.setsFloatMode = f.setsFloatMode || setsFloatMode(code)
		}
	}
	f.Exports, err = peExports(file, header.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress)
	if err != nil {
		return nil, err
	}
	imports, err := file.ImportedSymbols()
	if err != nil {
		return nil, incomplete(err)
	}
	for _, entry := range imports {
		name, library, _ := strings.Cut(entry, ":")
		f.Imports = append(f.Imports, Import{Name: name, Library: library})
		if !slices.Contains(f.Needs, library) {
			f.Needs = append(f.Needs, library)
		}
	}
	return f, nil
}

// inMemory spares debug/pe a system call for each symbol. A failed read shows as a short file.
func inMemory(r io.Reader) *io.SectionReader {
	data, _ := io.ReadAll(r)
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func peArch(machine uint16) string {
	switch machine {
	case pe.IMAGE_FILE_MACHINE_AMD64:
		return "amd64"
	case pe.IMAGE_FILE_MACHINE_ARM64:
		return "arm64"
	case pe.IMAGE_FILE_MACHINE_I386:
		return "386"
	}
	return fmt.Sprintf("machine %#x", machine)
}

// peExports reads the names in an IMAGE_EXPORT_DIRECTORY, which debug/pe does not.
func peExports(file *pe.File, directory uint32) (names []string, err error) {
	const (
		countOffset   = 24
		namesOffset   = 32
		directorySize = 40
		mostExports   = 1 << 16 // ordinals have 16 bits
		longestName   = 4096    // MSVC hashes longer ones
	)
	if directory == 0 {
		return nil, nil
	}
	sections := map[*pe.Section][]byte{}
	from := func(rva uint32) []byte {
		for _, s := range file.Sections {
			if offset := rva - s.VirtualAddress; offset < s.Size {
				if _, read := sections[s]; !read {
					sections[s], _ = s.Data() // Short data fails the checks below.
				}
				return sections[s][min(int(offset), len(sections[s])):]
			}
		}
		return nil
	}
	header := from(directory)
	if len(header) < directorySize {
		return nil, errIncomplete
	}
	count := int(binary.LittleEndian.Uint32(header[countOffset:]))
	table := from(binary.LittleEndian.Uint32(header[namesOffset:]))
	if count > mostExports || len(table) < 4*count {
		return nil, errIncomplete
	}
	for i := range count {
		text := from(binary.LittleEndian.Uint32(table[4*i:]))
		name, _, ended := bytes.Cut(text[:min(len(text), longestName+1)], []byte{0})
		if !ended {
			return nil, errIncomplete
		}
		names = append(names, string(name))
	}
	return names, nil
}

// peSymbols reads the COFF symbols that mingw leaves in a DLL. Each runs up to the next.
func peSymbols(r io.ReaderAt) (table symbolTable) {
	const functionType, external = 0x20, 2
	file, err := pe.NewFile(r)
	if err != nil {
		return table
	}
	var functions []symbol
	for _, s := range file.Symbols {
		if s.SectionNumber <= 0 || int(s.SectionNumber) > len(file.Sections) {
			continue
		}
		section := file.Sections[s.SectionNumber-1]
		inAssembly := s.StorageClass == external && section.Characteristics&pe.IMAGE_SCN_CNT_CODE != 0 // which has no type
		if s.Type == functionType || inAssembly {
			place := extent{uintptr(section.VirtualAddress + s.Value), uintptr(section.VirtualSize - s.Value)}
			functions = append(functions, symbol{s.Name, place})
		}
	}
	slices.SortFunc(functions, func(a, b symbol) int { return cmp.Compare(b.start, a.start) })
	for i := 1; i < len(functions); i++ {
		if gap := functions[i-1].start - functions[i].start; gap != 0 {
			functions[i].size = min(functions[i].size, gap)
		} else {
			functions[i].size = functions[i-1].size
		}
	}
	table.functions = functions
	if header, is64 := file.OptionalHeader.(*pe.OptionalHeader64); is64 {
		table.debugInfo, _ = file.DWARF() // Reports do without it.
		table.debugBase = header.ImageBase
	}
	return table
}
