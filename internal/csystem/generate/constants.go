package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"log"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

var numberTypes = []string{
	"_Bool", "char", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned int",
	"long", "unsigned long", "long long", "unsigned long long", "float", "double",
}

// number is how the probes' object file holds a constant.
type number struct {
	Type  int64 // an index in numberTypes
	Int   int64
	Float float64
}

// constants returns the type and value of those names that stand for a number.
func (u unit) constants(names []string, isKnownWord func(string) bool) map[string]string {
	source := ""
	for batch := range slices.Chunk(names, 1000) {
		source += "@ " + strings.Join(batch, " @ ") + "\n"
	}
	_, expansions, _ := strings.Cut(run(u.command("abikit_start\n"+source, "-E", "-P")), "abikit_start")
	var candidates []string
	for i, text := range strings.Split(expansions, "@")[1:] {
		if mayBeNumber(clex.Tokens(text), isKnownWord) {
			candidates = append(candidates, names[i])
		}
	}
	values := map[string]string{}
	for name, n := range u.evaluate(candidates) {
		typ := strings.Replace(numberTypes[n.Type], "_Bool", "bool", 1)
		values[name] = fmt.Sprint(typ, " ", n.Int)
		if typ == "float" || typ == "double" {
			values[name] = fmt.Sprint(typ, " ", n.Float)
		}
	}
	return values
}

// mayBeNumber spares the compiler what would make it lose its place.
func mayBeNumber(tokens []clex.Token, isKnownWord func(string) bool) bool {
	text := "(" + clex.Spell(tokens) + ")"
	enclosed := clex.Tokens(text)
	return len(tokens) > 0 && !strings.ContainsAny(text, `{};,"#`) && clex.Closing(enclosed, 0) == len(enclosed)-1 &&
		tokens[len(tokens)-1].Text != "*" && (len(tokens) == 1 || tokens[len(tokens)-1].Kind != clex.Ident || tokens[0].Kind != clex.Ident) &&
		!slices.ContainsFunc(tokens, func(t clex.Token) bool { return t.Kind == clex.Ident && !isKnownWord(t.Text) })
}

var complaint = regexp.MustCompile(`(?m)^probe:(\d+):\d+: error`)

// evaluate has the compiler work out expressions. It leaves out those that are no constant.
func (u unit) evaluate(expressions []string) map[string]number {
	const mark = "abikit numbers."
	errorsAtUse := []string{"-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret"}
	if u.target == spec.WindowsMSVC { // clang puts them there by itself
		errorsAtUse = nil
	}
	generic := ""
	for i, typ := range numberTypes {
		generic += fmt.Sprintf(", %s: %d", typ, i)
	}
	for {
		var source strings.Builder
		fmt.Fprintf(&source, "struct abikit_number { long long type, whole; double real; };\n#define N(x) {_Generic((x)%s), (x), (x)}\n#line 1 \"probe\"\n", generic)
		head := source.String()
		for i, expression := range expressions {
			fmt.Fprintf(&source, "static const struct abikit_number abikit_%d = N(%s);\n", i, expression)
		}
		_, complaints := u.compile(source.String(), errorsAtUse...)
		if complaints == "" {
			rows := "N(" + strings.Join(expressions, "),\nN(") + ")"
			object, complaints := u.compile(fmt.Sprintf("%sconst struct { char mark[16]; struct abikit_number all[%d]; } abikit = {%q, {%s}};", head, len(expressions), mark, rows))
			if complaints != "" {
				log.Fatalf("%s: %.2000s", u.target, complaints)
			}
			numbers, values := make([]number, len(expressions)), map[string]number{}
			_, err := binary.Decode(object[bytes.Index(object, []byte(mark))+len(mark)+1:], binary.LittleEndian, numbers)
			check(err)
			for i, n := range numbers {
				values[expressions[i]] = n
			}
			return values
		}
		matches := complaint.FindAllStringSubmatch(complaints, -1)
		if matches == nil {
			log.Fatalf("%s: %.2000s", u.target, complaints)
		}
		for _, match := range matches {
			line, _ := strconv.Atoi(match[1])
			expressions[line-1] = ""
		}
		expressions = slices.DeleteFunc(expressions, func(e string) bool { return e == "" })
	}
}
