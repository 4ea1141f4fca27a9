package native

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
)

// readDebugInfo returns nil unless the file is an ELF library built with -g.
func readDebugInfo(file *os.File) *dwarf.Data {
	library, err := elf.NewFile(file)
	if err != nil {
		return nil
	}
	info, _ := library.DWARF() // Reports do without it.
	return info
}

// sourceLine returns "FILE:LINE" for an offset in a library, or "".
func sourceLine(info *dwarf.Data, offset uint64) string {
	if info == nil {
		return ""
	}
	unit, err := info.Reader().SeekPC(offset)
	if err != nil {
		return ""
	}
	lines, _ := info.LineReader(unit)
	// LineReader.SeekPC expects rising addresses, which a C++ unit's sections do not have.
	for row, next := (dwarf.LineEntry{EndSequence: true}), (dwarf.LineEntry{}); lines != nil && lines.Next(&next) == nil; row = next {
		if !row.EndSequence && row.Address <= offset && offset < next.Address && row.File != nil && row.Line > 0 {
			return fmt.Sprintf("%s:%d", filepath.Base(row.File.Name), row.Line)
		}
	}
	return ""
}
