package native

import "debug/dwarf"

// sourceLine is a place in the source, and the inlined function that it is in, if any.
type sourceLine struct {
	inlined string // mangled, where that is known
	file    string
	line    int
}

// sourceLines returns the place of an address, and then that of each call through which it
// was inlined. There are none for a library built without -g.
func sourceLines(info *dwarf.Data, address uint64) []sourceLine {
	if info == nil {
		return nil
	}
	entries := info.Reader()
	unit, err := entries.SeekPC(address)
	if err != nil {
		return nil
	}
	rows, _ := info.LineReader(unit)
	if rows == nil {
		return nil
	}
	row := rowAt(rows, address)
	if row.File == nil {
		return nil
	}
	lines := []sourceLine{{file: row.File.Name, line: row.Line}}
	calls := inlinedCalls(info, entries, address)
	for i := len(calls) - 1; i >= 0; i-- {
		lines[len(lines)-1].inlined = functionName(info, calls[i])
		file, _ := calls[i].Val(dwarf.AttrCallFile).(int64)
		line, _ := calls[i].Val(dwarf.AttrCallLine).(int64)
		caller := sourceLine{line: int(line)}
		if files := rows.Files(); uint64(file) < uint64(len(files)) && files[file] != nil {
			caller.file = files[file].Name
		}
		lines = append(lines, caller)
	}
	return lines
}

// rowAt stands in for LineReader.SeekPC, which expects rising addresses. A C++ unit's sections do not have them.
func rowAt(rows *dwarf.LineReader, address uint64) dwarf.LineEntry {
	for row, next := (dwarf.LineEntry{EndSequence: true}), (dwarf.LineEntry{}); rows.Next(&next) == nil; row = next {
		if !row.EndSequence && row.Address <= address && address < next.Address {
			return row
		}
	}
	return dwarf.LineEntry{}
}

// inlinedCalls returns those that hold address in the rest of a unit, outermost first.
func inlinedCalls(info *dwarf.Data, entries *dwarf.Reader, address uint64) (calls []*dwarf.Entry) {
	for {
		e, err := entries.Next()
		if err != nil || e == nil || e.Tag == dwarf.TagCompileUnit {
			return calls
		}
		if e.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		ranges, _ := info.Ranges(e)
		for _, r := range ranges {
			if r[0] <= address && address < r[1] {
				calls = append(calls, e)
				break
			}
		}
	}
}

// functionName follows an inlined call to the function's declaration.
func functionName(info *dwarf.Data, e *dwarf.Entry) string {
	const mostSteps = 8
	name, entries := "?", info.Reader()
	for range mostSteps {
		if mangled, ok := e.Val(dwarf.AttrLinkageName).(string); ok {
			return mangled
		}
		if plain, ok := e.Val(dwarf.AttrName).(string); ok {
			name = plain
		}
		next, ok := e.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			next, ok = e.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
		if !ok {
			break
		}
		entries.Seek(next)
		e, _ = entries.Next()
		if e == nil {
			break
		}
	}
	return name
}
