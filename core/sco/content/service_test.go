package content_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"abikit/core/sco"
	"abikit/core/sco/content"
	"abikit/internal/testkit"
	"abikit/internal/testkit/scotest"
	"abikit/sdk/go/scoapi"
)

type files = map[string]string

func newHost(t *testing.T) *scotest.Host {
	packs := new(content.Service)
	return scotest.New(t, sco.Options{Packs: packs, Extensions: []sco.Extension{packs}})
}

func TestAPluginReadsEveryPackWhileItLoads(t *testing.T) {
	h := newHost(t).Library("a", testkit.File(t, "testdata/reader.c")).
		Pack("p", files{"lists/b.txt": "", "lists/a.txt": "pa", "missions/m_1.scom": "m", "scripts/x/s.xml": "s"}, "requires = q", "[settings]").
		Pack("q", files{"lists/a.txt": "qa", "missions/M.scom": "", "missions/c.cwmission": "", "rules/r.rules": ""}).Start()
	h.Expect("[plugin] loaded q 1 (data, 3 files)\n[plugin] loaded p 1 (data, 4 files)\n" +
		"[a] p lists/a.txt 2 pa-----\n[a] p lists/b.txt 0 -------\n[a] q lists/a.txt 2 qa-----\n" +
		"[a] p missions/m_1.scom 1 m------\n[a] p scripts/x/s.xml 1 s------\n[plugin] loaded a 1 (api 1.1) from a/a.dll\n")
	h.OK(h.Stop())
	h.Expect("[a] closed\n[plugin] unloaded a\n")
}

func TestTheCopyLastsUntilThePackLoadsAgain(t *testing.T) {
	var client *scoapi.ContentV1
	h := newHost(t).Pack("p", files{"lists/a.txt": "old"}).Builtin("b", func(api *scoapi.API) error {
		table, err := api.QueryService(scoapi.ContentName, scoapi.ContentVersion1_0)
		client = scoapi.NewContentV1(api.Link(), table, api.Self())
		return err
	}).Start()
	reads := func(id uint64, want string) {
		t.Helper()
		if data, err := client.Read(id); fmt.Sprintf("%s %v", data, scoapi.ResultOf(err)) != want {
			t.Errorf("read %q, %v; want %s", data, err, want)
		}
	}
	first := func() uint64 {
		item, err := client.Item(scoapi.ContentList, 0)
		h.OK(err)
		return item.ID
	}
	old := first()
	var worker sync.WaitGroup
	worker.Go(func() { reads(old, " WRONG_THREAD") })
	worker.Wait()

	h.Pack("p", files{"lists/a.txt": "new\x00"})
	h.OK(h.Reindex())
	reads(old, "old OK")
	h.OK(h.Refresh("p"))
	reads(old, " NOT_FOUND")
	old = first()
	reads(old, "new\x00 OK")
	h.Start()
	reads(old, " NOT_FOUND")
}

func TestAPackOverALimitIsRefusedWhole(t *testing.T) {
	many := func(n int, text string) files {
		all := files{}
		for i := range n {
			all[fmt.Sprintf("lists/%d.txt", i)] = text
		}
		return all
	}
	largest := strings.Repeat("x", scoapi.ContentMaxFileBytes)
	newHost(t).Pack("a", many(1, largest+"x")).Pack("b", many(15, largest)).Pack("c", many(2, largest)).Pack("d", nil, "requires = c").
		Pack("e", many(scoapi.ContentMaxItems-16, "")).Pack("f", many(2, "")).Pack("g", files{"lists/a.txt": largest, "rules/big.rules": largest + "x"}).Start().
		Expect("a 1 data refused: content snapshot refused: lists/0.txt: a file may have 1 MiB", "b 1 data loaded",
			"c 1 data refused: content snapshot refused: all packs together may have 16 MiB", "d 1 data refused: requires c",
			"e 1 data loaded", "f 1 data refused: content snapshot refused: all packs together may have 4096", "g 1 data loaded")
}

func TestIgnoredManifestLinesAreLogged(t *testing.T) {
	newHost(t).Pack("p", nil, "require = q", "[setings]").Start().
		Expect("[plugin] p: warning: plugin.ini: line 7: the key 'require' is ignored", "line 8: the section '[setings]' is ignored", "p 1 data loaded")
}
