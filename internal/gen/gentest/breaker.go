package gentest

import (
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/testkit"
)

// Prelude starts a C plugin whose exports return the line of a failed EXPECT.
//
//go:embed plugin.h
var Prelude string

// Trial is one call of the plugin's NAME_try, which returns 0, the line on which it saw a
// wrong answer, or [Untried]. The host's method must be reached unless the call is Refused.
type Trial struct {
	Function, Way int
	Promise       string
	Refused       bool
	How           How
}

// Untried is the answer for a promise that the types give no way to break.
const Untried = -2

// How says how the host sets a [Trial] up.
type How int

// The set-ups.
const (
	Usual     How = iota
	Steady        // a proper call, whose answers may all differ without the host's memory growing
	Lasting       // a proper call, whose answers are kept
	OffThread     // on another thread
	NoExtras      // with a table that lacks the optional part
	Gone          // with the handle of an unloaded plugin
)

// Breaker reads the header of a [Promising] API as a plugin's author would, and builds a C
// plugin that breaks each promise in turn and expects the answer that the header names. It
// also uses each freedom, and holds on to each result for its lifetime. A sentence that it
// cannot try fails the test.
func Breaker(t *testing.T, api *spec.API, include string) (library string, trials []Trial) {
	header, err := os.ReadFile(filepath.Join(include, api.Header))
	if err != nil {
		t.Fatal(err)
	}
	b := newBreaker(t, api, string(header))
	return testkit.C(t, Prelude+b.plugin(), "-I"+include, "-O0", "-Werror"), b.trials
}

// breaker writes the C plugin for one API. It takes C types from the spec, and every
// promise from the header.
type breaker struct {
	t        *testing.T
	api      *spec.API
	comments map[string]string // by the name of the member below
	trials   []Trial

	// These are for the function being written.
	function int
	ways     []way
	refused  string
}

// way is one call of a function: what C changes first, and the answer if it is to be refused.
type way struct{ change, answer string }

var (
	commented = regexp.MustCompile(`(?s)/\*(.*?)\*/\n([^\n]*)`)
	declared  = regexp.MustCompile(`\(\*(\w+)\)\(|(\w+);$`)
	lineBreak = regexp.MustCompile(`\n\s*\* `)
)

func newBreaker(t *testing.T, api *spec.API, header string) *breaker {
	b := &breaker{t: t, api: api, comments: map[string]string{}}
	for _, m := range commented.FindAllStringSubmatch(header, -1) {
		if name := declared.FindStringSubmatch(m[2]); name != nil {
			b.comments[name[1]+name[2]] = strings.TrimSpace(lineBreak.ReplaceAllString(m[1], " "))
		}
	}
	return b
}

func (b *breaker) plugin() string {
	c := fmt.Sprintf("#include \"%s.h\"\n", b.api.Name)
	for s := range b.api.Structs() {
		if s.Name != "" && !s.IsTable() && !s.Opaque && s.Header() == nil {
			var values []named
			for _, f := range s.Fields {
				values = append(values, named{f.Name, &f.Value})
			}
			c += fmt.Sprintf("static void fill_%s(%[1]s *r) {\n%s}\n", s.Name, valid("r->", values))
		}
	}
	cases := ""
	for i, f := range b.api.Decl(b.api.Name + "_api").(*spec.Struct).Fields[2:] {
		b.function = i
		c += b.caller(f)
		cases += fmt.Sprintf("case %d: return try_%s(api, self, way);\n", i, f.Name)
	}
	return c + fmt.Sprintf("EXPORT int %s_try(const %[1]s_api *api, %[1]s_plugin *self, int function, int way) {\nswitch (function) {\n%s}\nreturn -1;\n}\n", b.api.Name, cases)
}

type named struct {
	name string
	*spec.Value
}

// valid returns the statements that give siblings values which break no promise.
func valid(prefix string, values []named) (c string) {
	counts := ""
	for _, v := range values {
		at, pointee := prefix+v.name, v.Type.Pointee()
		switch {
		case v.Meaning == spec.Self:
		case v.Meaning == spec.Size:
			c += at + " = sizeof *r;\n"
		case v.Tag != "":
			counts += fmt.Sprintf("%s%s = 1; %s.%ss = \"text\";\n", prefix, v.Tag, at, v.name)
		case v.Type.Struct() != nil:
			c += fmt.Sprintf("fill_%s(&%s);\n", v.Type.Struct().Name, at)
		case pointee == nil:
			c += at + " = 1;\n"
		case v.Each != "":
			c += fmt.Sprintf("%s = room(3 * sizeof *%[1]s);\nfor (int i = 0; i < 3; i++) ((void **)%[1]s)[i] = room(64);\n", at)
		case v.Terminated && v.Meaning != spec.Strings:
			c += fmt.Sprintf("{ %s *one = room(sizeof *one); fill_%[1]s(one); %s = list_of(one); }\n", pointee.Pointee().Struct().Name, at)
		case pointee.Struct() != nil && strings.HasSuffix(pointee.Struct().Name, "_head"):
			c += fmt.Sprintf("{ %s *word = room(sizeof *word); word->head.whole = sizeof *word; word->head.sort = 1; word->spelling = \"text\"; %s = &word->head; }\n", wordOf(pointee), at)
		case v.Meaning == spec.Strings:
			c += at + " = texts;\n"
		case v.Meaning == spec.String && v.Dir == spec.In:
			c += at + " = \"text\";\n"
		case pointee.Struct() != nil:
			c += fmt.Sprintf("%s = room(3 * sizeof *%[1]s);\nfor (int i = 0; i < 3; i++) fill_%s((%[2]s *)%[1]s + i);\n", at, pointee.Struct().Name)
		default:
			c += at + " = room(64);\n"
		}
		for _, sibling := range values {
			switch {
			case sibling.name == v.Len && sibling.Type.Pointee() != nil:
				counts += "*" + prefix + v.Len + " = 2;\n"
			case sibling.name == v.Len:
				counts += prefix + v.Len + " = 2;\n"
			case sibling.name == v.Stride:
				counts += prefix + v.Stride + " = sizeof *" + at + ";\n"
			}
		}
	}
	return c + counts
}

// wordOf names the variant of a header.
func wordOf(header *spec.Type) string {
	return strings.TrimSuffix(header.Struct().Name, "head") + "word"
}

// try adds a way to call the function, and the trial that asks for it.
func (b *breaker) try(promise, change, answer string, how How) {
	b.trials = append(b.trials, Trial{b.function, len(b.ways), promise, answer != "", how})
	b.ways = append(b.ways, way{change, answer})
}

// promises are the words of a header, each with the ways to break it and the ways to use
// it, parted by |. V is the value, and P what comes before its siblings' names.
var promises = []struct {
	words          *regexp.Regexp
	broken, proper string
}{
	{regexp.MustCompile(`not NULL unless (\w+) \* (\w+) is 0`), "V = NULL;", "V = NULL; P$1 = 0;|V = NULL; P$2 = 0;"},
	{regexp.MustCompile(`holds (\w+) \* (\w+) elements, at most (\d+)`), "P$1 = $3 + 1;|P$1 = P$2 = $3;", "P$2 = $3;"},
	{regexp.MustCompile(`holds (\w+) \* (\w+) elements`), "if ((int64_t)(P$1 = P$2 = -1) > 0) return UNTRIED;|if (sizeof P$1 + sizeof P$2 < 16) return UNTRIED; P$1 = P$2 = beyond_32_bits;", "P$1 = 3;"},
	{regexp.MustCompile(`each of (\w+) elements`), "if ((int64_t)(P$1 = -1) > 0) return UNTRIED;|((void **)V)[1] = NULL;", "((void **)V)[1] = NULL; P$1 = 0;"},
	{regexp.MustCompile(`holds \w+ up to a NULL`), "", "V = list_of(NULL);"},
	{regexp.MustCompile(`any variant`), "((W *)V)->head.whole = 8;|((W *)V)->head.whole = 7, ((W *)V)->head.sort = 2;|((W *)V)->spelling = NULL;", "((W *)V)->head.whole = 8, ((W *)V)->head.sort = 2;"},
	{regexp.MustCompile(`not NULL unless (\*?)(\w+) is 0`), "V = NULL;", "V = NULL; ${1}P$2 = 0;"},
	{regexp.MustCompile(`not NULL`), "V = NULL;", ""},
	{regexp.MustCompile(`may be NULL(, which means "")?`), "", "V = NULL;"},
	{regexp.MustCompile(`holds the buffer's capacity.*needed|holds 3 elements`), "", ""},
	{regexp.MustCompile(`(?:holds|receives up to) (\*?)(\w+) \w+(?:, NUL included)?(?:, \w+ bytes apart)?, at most (\d+)`), "${1}P$2 = $3 + 1;", "${1}P$2 = $3;"},
	{regexp.MustCompile(`(?:holds|receives up to) (\*?)(\w+) \w+(?:, NUL included)?`), "if ((int64_t)(${1}P$2 = -1) > 0) return UNTRIED;", ""},
	{regexp.MustCompile(`(\w+) bytes apart`), "P$1 = 0;|P$1 += 1;", ""},
	{regexp.MustCompile(`the sizeof this struct on the side that made it`), "V = 0;|V -= 1;", ""},
	{regexp.MustCompile(`set its (\w+) first`), "V->$1 = 0;|V->$1 -= 1;", ""},

	// These say what the caller must expect, or are tried with the call's result.
	{regexp.MustCompile(`memory whose length is agreed elsewhere|written by the call|read and updated|zeroed on failure|what it is given is valid[^;]*|valid until the process ends`), "", ""},
	{regexp.MustCompile(`kept until released or unloaded|runs at most once|handed to [^;]*|used for \w+|selected by \w+`), "", ""},
}

// tryAll tries the clauses of a sentence about prefix+name, and those about the record that it reaches.
func (b *breaker) tryAll(prefix string, v named, clauses string) {
	if clauses != "" {
		clauses = strings.ToLower(clauses[:1]) + clauses[1:]
	}
	rest, place := clauses, strings.NewReplacer("V", prefix+v.name, "P", prefix, "W", b.api.Name+"_word")
	for _, p := range promises {
		at := p.words.FindStringSubmatchIndex(clauses)
		if at == nil || strings.HasPrefix(p.words.String(), "not NULL") && !p.words.MatchString(rest) ||
			strings.Contains(p.broken, "UNTRIED") && v.Len == "" && v.Product == "" ||
			v.Product != "" && strings.Contains(p.words.String(), "holds") && !p.words.MatchString(rest) {
			continue
		}
		rest = p.words.ReplaceAllString(rest, "")
		for answer, ways := range [2]string{p.proper, p.broken} {
			for way := range strings.SplitSeq(ways, "|") {
				way = string(p.words.ExpandString(nil, place.Replace(way), clauses, at))
				if way != "" {
					b.try(prefix+v.name+": "+way, way, []string{"", b.refused}[answer], Usual)
				}
			}
		}
	}
	if strings.Trim(rest, " ,;.") != "" {
		b.t.Errorf("the header says of %s what no trial covers: %q", v.name, rest)
	}
	record, inner := v.Type.Struct(), prefix+v.name+"."
	if pointee := v.Type.Pointee(); pointee != nil && pointee.Struct() != nil && v.Dir != spec.Out && !strings.Contains(clauses, "variant") {
		record = pointee.Struct()
		inner = fmt.Sprintf("((%s *)%s%s)[%d].", record.Name, prefix, v.name, min(len(v.Len), 1))
	} else if v.Terminated && v.Meaning != spec.Strings {
		record = pointee.Pointee().Struct()
		inner = fmt.Sprintf("((%s *)%s%s[0])->", record.Name, prefix, v.name)
	}
	for i := 0; record != nil && i < len(record.Fields); i++ {
		if f := record.Fields[i]; len(f.When) == 0 || f.When[0].Value == 1 {
			b.tryAll(inner, named{f.Name, &f.Value}, b.comments[f.Name])
		}
	}
}

// lifetimes gives, for each wording, how often to call again and how many frames to end.
var lifetimes = map[string]string{
	"valid until the next call": "0, 0", "valid until this thread's next call": "0, 0",
	"valid until the running callback returns": "3, 0", "valid for this frame": "3, 0",
	"valid until its plugin unloads": "3, 3", "valid until the process ends": "3, 3",
}

var (
	lifetimeWords = regexp.MustCompile(`valid [^;.]*`)
	resultWords   = regexp.MustCompile(`(?:([01]) if done, [^;]*|1 or 0|0 if refused|the full length[^;]*|never NULL|not NULL unless refused|may be NULL|valid [^;]*)(?:; |$)`)
)

// caller returns the C function that calls f in each way.
func (b *breaker) caller(f *spec.Field) string {
	sig, said := f.Func(), map[string]string{"Refused": "0"}
	for sentence := range strings.SplitSeq(strings.TrimSuffix(b.comments[f.Name], "."), ". ") {
		subjects, clauses, _ := strings.Cut(sentence, ": ")
		for subject := range strings.SplitSeq(subjects, ", ") {
			said[subject] = clauses
		}
	}
	take := func(subject, otherwise string) string {
		defer delete(said, subject)
		if clauses, ok := said[subject]; ok {
			return clauses
		}
		return otherwise
	}
	b.ways, b.refused = nil, take("Refused", "")
	growth := Steady
	if strings.Contains(b.comments[f.Name], "plugin unloads") || strings.Contains(b.comments[f.Name], "process ends") {
		growth = Lasting
	}
	b.try(f.Name, "", "", growth)
	b.try("lifetimes", "", "", Usual)
	take("Since", "") // a plugin may test for the member; no host refuses by it
	if take("Thread", "") == "game" {
		b.try("off the game thread", "", take("Off the game thread", b.refused), OffThread)
	} else {
		b.try("on any thread", "", "", OffThread)
	}
	if answer := take("With no extras", take("Needs", "")); answer != "" {
		b.try("with no extras", "", answer, NoExtras)
	}

	var params []named
	var args []string
	locals, onRefusal, holds := "", "", map[string]string{}
	for _, p := range sig.Params {
		params, args = append(params, named{p.Name, &p.Value}), append(args, p.Name)
		if p.Meaning == spec.Self {
			b.try("a NULL self", "self = NULL;", b.refused, Usual)
			b.try("a foreign self", "self = room(8);", b.refused, Usual)
			b.try("a plugin that is gone", "", b.refused, Gone)
			continue
		}
		clauses := take(p.Name, "")
		locals += p.Type.Declare(p.Name) + ";\n"
		b.tryAll("", params[len(params)-1], clauses)
		if words := lifetimeWords.FindString(clauses); words != "" && p.Meaning == spec.String {
			holds["*"+p.Name] = lifetimes[words]
		}
		// room fills with 7s. A length that is refused is not believed.
		if first := "*(char *)" + p.Name; strings.Contains(clauses, "zeroed") && p.Len != "" {
			onRefusal += fmt.Sprintf("EXPECT(!%s || %s != 2 || %s == 0);\n", p.Name, p.Len, first)
		} else if strings.Contains(clauses, "zeroed") {
			onRefusal += fmt.Sprintf("EXPECT(!%s || %s == 0);\n", p.Name, first)
		} else if p.Dir == spec.Out && p.Type.Pointee().Struct() == nil {
			onRefusal += fmt.Sprintf("EXPECT(!%s || %s == 7);\n", p.Name, first)
		}
	}

	call := fmt.Sprintf("api->%s(%s)", f.Name, strings.Join(args, ", "))
	made, onSuccess, result := call+";\n", "", take("Result", "")
	if sig.Result.Type.Kind != spec.Void {
		made = sig.Result.Type.Declare("result") + " = " + made
	}
	for _, m := range resultWords.FindAllStringSubmatch(result, -1) {
		switch words := strings.TrimSuffix(m[0], "; "); {
		case m[1] != "":
			onSuccess += "EXPECT(result == " + m[1] + ");\n"
		case lifetimes[words] != "" && sig.Result.Meaning == spec.String:
			holds["result"] = lifetimes[words]
		case lifetimes[words] != "":
			holds["result->text"], holds["result->fixed"] = lifetimes[words], "3, 3"
		case words != "may be NULL":
			onSuccess += "EXPECT(result);\n"
		}
	}
	if rest := resultWords.ReplaceAllString(result, ""); rest != "" || len(said) > 0 {
		b.t.Errorf("the header says of %s what no trial covers: %q %q", f.Name, rest, said)
	}
	if sig.Result.Type.Pointee() != nil && len(holds) == 0 {
		b.t.Errorf("the header gives the result of %s no lifetime", f.Name)
	}
	for _, text := range slices.Sorted(maps.Keys(holds)) {
		// A call may write over its arguments, so each gets fresh ones.
		onSuccess += fmt.Sprintf("if (way == 1) { %s%s HOLDS(%s, { %[1]s%[4]s; }, %s); }\n", valid("", params), made, text, call, holds[text])
	}

	changes, answers := "", ""
	for way, w := range b.ways {
		changes += fmt.Sprintf("case %d: %s break;\n", way, w.change)
		switch answer := w.answer; {
		case answer == "":
		case sig.Result.Type.Kind == spec.Void:
			answers += fmt.Sprintf("case %d: break;\n", way)
		case answer == `""`:
			answers += fmt.Sprintf("case %d: EXPECT(result && !*result); break;\n", way)
		default:
			answers += fmt.Sprintf("case %d: EXPECT(result == (%s)%s); break;\n", way, sig.Result.Type, answer)
		}
	}
	return fmt.Sprintf("static int try_%s(const %s_api *api, %[2]s_plugin *self, int way) {\nused = 0;\n%s%sswitch (way) {\n%s}\n%sswitch (way) {\n%sdefault:\n%sreturn 0;\n}\n%sreturn 0;\n}\n",
		f.Name, b.api.Name, locals, valid("", params), changes, made, answers, onSuccess, onRefusal)
}
