package clex_test

import (
	"slices"
	"strings"
	"testing"

	"abikit/internal/clex"
)

func words(text string) (all []string) {
	for _, t := range clex.Tokens(text) {
		if t.Kind == clex.Stray {
			t.Text = "?" + t.Text
		}
		all = append(all, t.Text)
	}
	return all
}

func TestTokens(t *testing.T) {
	for text, want := range map[string]string{
		"a->b<<=1e+3f ...x":                  "a|->|b|<<=|1e+3f|...|x",
		`L"a\"b" u8'\'' 1'000 .5 x'y'`:       `L"a\"b"|u8'\''|1'000|.5|x|'y'`,
		"a/*/ */b // c \\\n d\ne/***/f":      "a|b|e|f",
		"lo\\\nng <\\ \n< \"a\\\nb\" +\\\n1": `long|<<|"ab"|+|1`,
		"don't\nstop":                        "don|?'t|stop",
		"int\u00a0a;\u2003b\xa0c\u3000d":     "int|a|;|b|c|d",
		"\ufeffin\u200bt a\u00ad;\u2060":     "int|a|;",
		"a \\\u00a0\nb \"\u00a0\"":           "a|b|\"\u00a0\"",
		"größe = \u20131\u037e @":            "größe|=|?\u2013|1|?\u037e|?@",
	} {
		if got := strings.Join(words(text), "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzLex(f *testing.F) {
	f.Add("#define A(x) L'\\n' /* b */ 0x1p-3 \\\n \"s\" // c\n<\\\n<\u00a0é\u200b")
	f.Fuzz(func(t *testing.T, text string) {
		tokens := clex.Tokens(text)
		for i, token := range tokens {
			if token.Text == "" || i > 0 && token.At <= tokens[i-1].At || text[token.At] != token.Text[0] {
				t.Fatalf("token %d is %+v", i, token)
			}
			if token.Kind != clex.Stray && !strings.Contains(text, `\`) && !slices.Equal(words(token.Text), []string{token.Text}) {
				t.Fatalf("%q alone is %q", token.Text, words(token.Text))
			}
		}
	})
}
