package settings

import (
	"fmt"
	"strings"
	"sync/atomic"

	"abikit/core/sco"
	"abikit/core/sco/manifest"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// page is the settings of one load of a plugin.
type page struct {
	Page
	owner     *sco.Plugin
	lastError atomic.Pointer[misread]
}

// misread is a request for a setting that is not declared, or not with that
// type. It is put into words only if someone asks.
type misread struct {
	page            *page
	name            string
	declared, asked Type
}

func (m *misread) Unwrap() error {
	if m.declared == "" {
		return scoapi.NotFound
	}
	return scoapi.BadArg
}

func (m *misread) Error() string {
	if m.declared != "" {
		return fmt.Sprintf("setting '%s' is %s, not %s", m.name, m.declared, m.asked)
	}
	var names []string
	for i := range m.page.Entries {
		names = append(names, m.page.Entries[i].Name)
	}
	if names == nil {
		names = []string{"none"}
	}
	return fmt.Sprintf("%s has no setting %s; it declares %s", m.page.Plugin, manifest.Quote(m.name), strings.Join(names, ", "))
}

func (pg *page) find(name string) *Entry {
	for i := range pg.Entries {
		if pg.Entries[i].Name == name {
			return &pg.Entries[i]
		}
	}
	return nil
}

// api implements sco_settings_v1.
type api struct{ service *Service }

func (a api) get(self *sco.Plugin, name string, want Type) (Value, error) {
	a.service.mu.RLock()
	defer a.service.mu.RUnlock()
	pg := a.service.pages[self]
	if pg == nil {
		return Value{}, scoapi.Unavailable
	}
	var declared Type
	if e := pg.find(name); e != nil {
		declared = e.Type
		if declared == want || declared == Enum && want == String {
			return e.Value, nil
		}
	}
	failure := &misread{pg, name, declared, want}
	pg.lastError.Store(failure)
	return Value{}, failure.Unwrap()
}

func (a api) GetBool(self *sco.Plugin, name string) (bool, error) {
	v, err := a.get(self, name, Bool)
	return v.Bool, err
}

func (a api) GetInt(self *sco.Plugin, name string) (int64, error) {
	v, err := a.get(self, name, Int)
	return v.Int, err
}

func (a api) GetFloat(self *sco.Plugin, name string) (float64, error) {
	v, err := a.get(self, name, Float)
	return v.Float, err
}

func (a api) GetString(self *sco.Plugin, name string, out cabi.Buffer[uint32]) error {
	v, err := a.get(self, name, String)
	if err != nil {
		out.SetLen(0)
		return err
	}
	return answer(out, v.Text)
}

func (a api) LastError(self *sco.Plugin, out cabi.Buffer[uint32]) error {
	a.service.mu.RLock()
	defer a.service.mu.RUnlock()
	if pg := a.service.pages[self]; pg != nil {
		if failure := pg.lastError.Load(); failure != nil {
			return answer(out, failure.Error())
		}
	}
	return answer(out, "")
}

func answer(out cabi.Buffer[uint32], text string) error {
	if !out.PutString(text) {
		return scoapi.TooMany
	}
	return nil
}
