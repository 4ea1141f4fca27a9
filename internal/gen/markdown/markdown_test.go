package markdown_test

import (
	"fmt"
	"html"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/russross/blackfriday/v2"

	"abikit/internal/contract"
	"abikit/internal/gen/markdown"
	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

func pages(t *testing.T, s *spec.Spec) map[string]string {
	t.Helper()
	out, err := markdown.Emit(contract.Of(s))
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for name, text := range out.Files {
		texts[path.Base(name)] = string(text)
	}
	return texts
}

func ours(t *testing.T) map[string]string {
	return pages(t, spectest.Load(t, filepath.Join(testkit.Root(), "spec", "abi.yaml")))
}

func TestReferenceStatesTheContract(t *testing.T) {
	page := ours(t)["ru.md"]
	for _, want := range []string{
		"| [`on_frame`](#ru_apion_frame) | 440 | 1.2 | game |",
		"int (*config_get)(ru_plugin *self, const char *key, char *buf, uint32_t len);",
		"- buf: may be NULL; receives up to len bytes, NUL included.\n- Result: the full length, even if the buffer is smaller.\n- Refused: -1.\n- Thread: game. Since: 1.1.",
		"With no engine: `RU_ENTSYS_FAILED`.",
		"so test `RU_API_HAS_BY_VERSION(api, ru_player, userid)`.",
		"| 1.20 | `ru_tick_info.game_time` | `ru_tick_info` 40 |",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page does not say %q", want)
		}
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	all, targets := ours(t), map[string]bool{}
	slug := strings.NewReplacer("`", "", ".", "", " ", "-")
	for name, page := range all {
		targets[name] = true
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
			targets[name+"#"+strings.ToLower(slug.Replace(heading[1]))] = true
		}
	}
	links := 0
	for name, page := range all {
		for _, link := range regexp.MustCompile(`\]\((.*?)\)`).FindAllStringSubmatch(page, -1) {
			links++
			if !targets[link[1]] && !targets[name+link[1]] {
				t.Errorf("%s links to %s", name, link[1])
			}
		}
	}
	if links < 100 {
		t.Errorf("found only %d links", links)
	}
}

// Rendered, a page with hostile docs must have the same elements as one with
// harmless docs, and show the text as it was written.
func TestTextStaysText(t *testing.T) {
	tag := regexp.MustCompile(`</?\w[^>]*>`)
	render := func(text string) (elements, shown string) {
		s := spectest.Parse(t, fmt.Sprintf(`
api: demo
doc: %[1]q
decls:
  - {const: DEMO_TEXT, text: %[1]q, doc: %[1]q}
  - {snippet: %[1]q, c: %[1]q}
  - {table: demo_api, members: [{field: n, type: int, doc: %[1]q}, {func: f, params: {s: string}, doc: %[1]q, deprecated: %[1]q}]}`, text))
		renderer := blackfriday.NewHTMLRenderer(blackfriday.HTMLRendererParameters{})
		page := string(blackfriday.Run([]byte(pages(t, s)["demo.md"]), blackfriday.WithRenderer(renderer)))
		page = strings.NewReplacer("<code>", "", "</code>", "").Replace(page)
		return strings.Join(tag.FindAllString(page, -1), ""), html.UnescapeString(tag.ReplaceAllString(page, ""))
	}
	harmless, _ := render("harmless")
	for _, text := range []string{
		"<script>alert(1)</script>", "[a](b) ![c](d)", "*a* _b_ __c__ ~~d~~", "a | b", "a ` b", "&amp; \\* a",
		"# heading", "- item", "1. item", "> quote", "a\n===", "a\n```\nb", "a\n    indented",
		"a */ b /* c", "a ??/ b ??)", "a \\\nb \\",
	} {
		elements, shown := render(text)
		if elements != harmless {
			t.Errorf("%q changes the elements of the page to %s", text, elements)
		}
		if words := strings.Join(strings.Fields(text), " "); strings.Count(strings.Join(strings.Fields(shown), " "), words) < 6 {
			t.Errorf("%q is not shown as written:\n%s", text, shown)
		}
	}
}
