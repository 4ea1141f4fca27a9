package scoplugin_test

import (
	"testing"

	"abikit/core/sim/simtest"
	"abikit/sdk/go/scoapi"
	"abikit/sdk/go/scoplugin"
)

func TestStorageOutlastsAReload(t *testing.T) {
	simtest.Sco(t, scoplugin.Plugin{Name: "p", Start: func(host *scoplugin.Host) error {
		store, err := host.Storage()
		if err != nil {
			return err
		}
		marks, _ := store.Get("marks")
		host.Logf("marks: %q", marks)
		return store.Put("marks", append(marks, 'x'))
	}}).Run("sco.reload p", "sco.reload p", `/expect marks: "xx"`)
}

func TestContentIsThereWithoutAPack(t *testing.T) {
	simtest.Sco(t, scoplugin.Plugin{Name: "p", Start: func(host *scoplugin.Host) error {
		content, err := host.Content()
		if err == nil {
			_, end := content.Item(scoapi.ContentList, 0)
			host.Logf("first list: %v", end)
		}
		return err
	}}).Run("/expect first list: NOT_FOUND")
}
