package main

import (
	"cmp"
	"maps"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/compilers"
	"abikit/internal/csystem"
	"abikit/internal/spec"
)

// macros is which of a target's headers define which names.
type macros struct {
	together []string            // the headers that can be included as one unit
	groups   map[string]string   // by macro
	defines  map[string][]string // the groups of each header
	unsure   map[string]bool     // it takes arguments or pastes, or headers disagree on its value
}

// defined returns the text of each macro that cmd's source leaves defined. That
// of a macro with parameters starts with them.
func defined(cmd *exec.Cmd) map[string]string {
	cmd.Args = append(cmd.Args, "-E", "-dM")
	all := map[string]string{}
	for line := range strings.Lines(run(cmd)) {
		line = strings.TrimPrefix(line, "#define ")
		end := strings.IndexAny(line, " (\n")
		all[line[:end]] = line[end:]
	}
	return all
}

func surveyMacros(target *spec.Target) *macros {
	m := &macros{groups: map[string]string{}, defines: map[string][]string{}, unsure: map[string]bool{}}
	texts, definers := map[string]string{}, map[string][]string{}
	note := func(name, text string) {
		respelled := texts[name] != "" && texts[name] != text && name != "SIZE_MAX" // which MinGW spells in two ways
		m.unsure[name] = m.unsure[name] || text[0] == '(' || strings.Contains(text, "##") || respelled
		texts[name] = text
	}
	for name, text := range defined(compilers.Command(target, "")) {
		m.groups[name] = csystem.Predefined
		note(name, text)
	}
	for _, header := range slices.Concat(headers, loners) {
		if compilers.Command(target, "#if !__has_include(<"+header+">)\n#error\n#endif", "-E").Run() != nil {
			m.defines[header] = []string{csystem.Absent}
			continue
		}
		m.defines[header] = nil
		if !slices.Contains(loners, header) {
			m.together = append(m.together, header)
		}
		for name, text := range defined(compilers.Command(target, includes(withPrerequisites(header)))) {
			note(name, text)
			if m.groups[name] == "" {
				definers[name] = append(definers[name], header)
			}
		}
	}
	m.group(definers, defined(compilers.Command(target, includes(m.together), "-std=c11", "-DWIN32_LEAN_AND_MEAN", "-D_WIN32_WINNT=0x600")))
	for name, text := range defined(unit{target, includes(m.together)}.command("")) {
		if m.groups[name] == "" {
			m.groups[name] = csystem.ByFeature
			note(name, text)
		}
	}
	for _, name := range optional(target) {
		if m.groups[name] == "" || m.groups[name] == csystem.ByFeature {
			m.groups[name], m.unsure[name] = csystem.ByOption, true
		}
	}
	return m
}

func withPrerequisites(header string) []string {
	if slices.Contains([]string{"mswsock.h", "iphlpapi.h", "winnt.h", "winbase.h", "mmsystem.h", "wingdi.h", "winuser.h"}, header) {
		return []string{"windows.h", header}
	}
	return []string{header}
}

// group numbers each set of headers that define a macro. The narrow macros are
// those that no feature-test macro hides.
func (m *macros) group(definers map[string][]string, narrow map[string]string) {
	numbers := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(definers)) {
		key := strings.Join(definers[name], " ")
		if numbers[key] == "" {
			numbers[key] = strconv.Itoa(len(numbers) + 1)
			for _, header := range definers[name] {
				m.defines[header] = append(m.defines[header], numbers[key])
			}
		}
		m.groups[name] = numbers[key]
		if narrow[name] == "" {
			m.groups[name] += csystem.WideOnly
		}
	}
}

// optional returns the macros of the target's compiler and of clang, under
// common options and as C++.
func optional(target *spec.Target) (names []string) {
	machine := "-march=x86-64-v4"
	if target == spec.LinuxARM64 {
		machine = "-march=armv8.4-a+crypto+sve"
	}
	triple := "--target=" + strings.TrimSpace(run(compilers.Command(target, "", "-dumpmachine")))
	for _, cmd := range []*exec.Cmd{
		compilers.Command(target, "", "-O2", "-pthread", "-fopenmp", "-ffast-math", "-std=c2x", machine),
		compilers.Command(target, "", "-Os", "-fsanitize=address", "-fstack-protector-strong", "-funsigned-char"),
		exec.Command("clang", triple, "-xc", "-"),
		exec.Command("clang", triple, "-xc++", "-std=c++20", "-"),
	} {
		names = slices.AppendSeq(names, maps.Keys(defined(cmd)))
	}
	return names
}

func (m *macros) addEnumerator(name string) { m.groups[name] = cmp.Or(m.groups[name], csystem.NoMacro) }

// constants returns the names that may have one value.
func (m *macros) constants() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.groups)), func(name string) bool { return m.unsure[name] })
}

func (m *macros) lines(values map[string]string) (lines []string) {
	for header, groups := range m.defines {
		lines = append(lines, "<"+header+">\t"+strings.Join(groups, " "))
	}
	for name, group := range m.groups {
		lines = append(lines, strings.TrimSuffix(name+"\t"+group+"\t"+values[name], "\t"))
	}
	return lines
}

// surveyMSVC lists the macros that Microsoft's compiler has too. Those that
// only clang has are an option, since clang also builds for that target.
func surveyMSVC() []string {
	m := &macros{groups: map[string]string{}, unsure: map[string]bool{}}
	for _, name := range optional(spec.WindowsMSVC) {
		m.groups[name], m.unsure[name] = csystem.ByOption, true
	}
	for name := range defined(compilers.Command(spec.WindowsMSVC, "")) {
		if !strings.HasPrefix(name, "__") || name == "__STDC_VERSION__" {
			m.groups[name], m.unsure[name] = csystem.Predefined, false
		}
	}
	values := unit{target: spec.WindowsMSVC}.constants(m.constants(), func(string) bool { return false })
	m.groups["WIN32"], values["WIN32"] = csystem.Predefined, "int 1" // as Visual Studio, CMake and <windows.h> all define it
	return m.lines(values)
}
