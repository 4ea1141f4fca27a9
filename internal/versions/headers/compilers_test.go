package headers_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"abikit/internal/compilers"
	"abikit/internal/spec"
	"abikit/internal/testkit"
	"abikit/internal/versions/diff"
)

var (
	edits     = flag.Int("edits", 100, "how many edited headers the compilers are asked about")
	firstEdit = flag.Uint64("first-edit", 1, "the seed of the first")
)

// TestNoBreakThatACompilerSeesPasses holds the review against four compilers.
func TestNoBreakThatACompilerSeesPasses(t *testing.T) {
	include := t.TempDir()
	if err := os.WriteFile(filepath.Join(include, "vendor.h"), []byte(vendorHeader), 0o644); err != nil {
		t.Fatal(err)
	}
	const batchSize = 250
	var broken, harmless, passed int
	for seed, tried := *firstEdit, 0; tried < *edits; {
		var olds, news []*header
		for ; len(olds) < batchSize && tried < *edits; seed++ {
			if before, after := releases(seed); before.text.String() != after.text.String() {
				olds, news, tried = append(olds, before), append(news, after), tried+1
			}
		}
		moved := map[string]string{} // by a header's prefix
		for _, target := range spec.AllTargets {
			t.Run(target.Name, func(t *testing.T) {
				testkit.Need(t, compilers.Program(target))
				after := compileProbes(t, target, include, news)
				for name, before := range compileProbes(t, target, include, olds) {
					if now, ok := after[name]; ok && now != before {
						moved[prefix.FindString(name)] = name + " on " + target.Name
					}
				}
			})
		}
		for i, before := range olds {
			report := compare(t, diff.Options{}, before.text.String(), news[i].text.String())
			fails, what := len(report.Failures(diff.Breaking)) > 0, moved[before.prefixed("$")]
			switch {
			case what != "" && !fails:
				t.Errorf("seed %d: %s moved, and the review passes\n%s", before.seed, what, marked(before, news[i]))
			case what != "":
				broken++
			case !fails:
				passed++
				fallthrough
			default:
				harmless++
			}
		}
	}
	t.Logf("the compilers see %d edits move something, and all fail; of the other %d, %d pass", broken, harmless, passed)
	if broken == 0 || passed == 0 {
		t.Error("the edits should include both breaks and changes that pass")
	}
}

var (
	prefix    = regexp.MustCompile(`h\d+_`)
	dataOrRun = regexp.MustCompile(`^\s+([a-z]|\.(byte|value|short|hword|word|long|quad|xword|zero|space)\b)`)
)

// compileProbes returns the assembly of each probe of a batch of headers.
// Each has a section of its own, so that no padding follows it.
func compileProbes(t *testing.T, target *spec.Target, include string, batch []*header) map[string]string {
	var source strings.Builder
	if target != spec.WindowsMSVC {
		source.WriteString("#include <fcntl.h>\n")
	}
	for _, h := range batch {
		if !h.system || target != spec.WindowsMSVC {
			source.WriteString(h.text.String() + h.probes.String())
		}
	}
	cmd := compilers.Command(target, source.String(), "-I", include, "-O1", "-fno-common", "-fdata-sections", "-S", "-o", "-")
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, &complaints)
	}
	probes, name := map[string]string{}, ""
	for line := range strings.Lines(string(out)) {
		line, _, _ = strings.Cut(line, "# ")
		if label, _, ok := strings.Cut(line, ":"); ok && strings.HasPrefix(label, "probe_") {
			name = label
		} else if dataOrRun.MatchString(line) {
			probes[name] += " " + strings.TrimSpace(line)
		}
	}
	for name, text := range probes {
		if strings.HasPrefix(name, "probe_bits") { // the struct may grow around the bits
			probes[name] = nonzero(target, text)
		}
	}
	return probes
}

// nonzero gives the place of each item of data that is not zero.
func nonzero(target *spec.Target, data string) (items string) {
	sizes := map[string]int{".byte": 1, ".value": 2, ".short": 2, ".hword": 2, ".word": 2, ".long": 4, ".quad": 8, ".xword": 8}
	if target == spec.LinuxARM64 {
		sizes[".word"] = 4
	}
	offset := 0
	for item := range slices.Chunk(strings.Fields(data), 2) {
		size, isValue := sizes[item[0]]
		if !isValue {
			size, _ = strconv.Atoi(item[1])
		} else if strings.Trim(item[1], "0x") != "" {
			items += fmt.Sprint(offset, item)
		}
		offset += size
	}
	return items
}

// marked returns the new release with the lines that the old one had instead.
func marked(before, after *header) string {
	old, text := before.text.String(), after.text.String()
	same := 0
	for same < min(len(old), len(text)) && old[same] == text[same] {
		same++
	}
	same = strings.LastIndexByte(text[:same], '\n') + 1
	was, _, _ := strings.Cut(old[same:], "\n")
	return text[:same] + "// was: " + was + "\n" + text[same:]
}
