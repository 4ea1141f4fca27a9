package scoplugin

import (
	"fmt"

	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// serviceMinorBits is how provide_service and query_service pack a version.
const serviceMinorBits = 16

// Provide offers a service to other plugins, under the plugin's id or a dotted name
// below it. table comes from the Offer function that abigen generates for it.
func (h *Host) Provide(name string, version Version, table cabi.Offer) error {
	address, err := table(h.Link())
	if err == nil {
		err = h.ProvideService(name, uint32(version.Pack(serviceMinorBits)), address)
	}
	if err != nil {
		return fmt.Errorf("service %s: %w", name, err)
	}
	return nil
}

// Lookup finds a service of oldest's major and at least its minor. client is the New
// function that abigen generates for its table. The error wraps [scoapi.NotFound] if
// there is none, and [scoapi.Unavailable] if its version will not do.
func Lookup[T any](h *Host, name string, oldest Version, client func(*cabi.Link, cabi.Address) *T) (*T, error) {
	address, err := h.QueryService(name, uint32(oldest.Pack(serviceMinorBits)))
	if err != nil {
		return nil, fmt.Errorf("service %s %s: %w", name, oldest, err)
	}
	return client(h.Link(), address), nil
}

// Storage returns the plugin's database. Members newer than the host's service give a *[TooOldError].
func (h *Host) Storage() (*scoapi.StorageV1, error) {
	return hostService(h, scoapi.StorageName, scoapi.StorageVersion, scoapi.NewStorageV1)
}

// Settings returns the values of the settings in the plugin's plugin.ini.
func (h *Host) Settings() (*scoapi.SettingsV1, error) {
	return hostService(h, scoapi.SettingsName, scoapi.SettingsVersion, scoapi.NewSettingsV1)
}

// Content returns the lists and scripts of the data packs.
func (h *Host) Content() (*scoapi.ContentV1, error) {
	return hostService(h, scoapi.ContentName, scoapi.ContentVersion, scoapi.NewContentV1)
}

// hostService finds any minor of a service whose calls take the plugin's handle.
func hostService[T any](h *Host, name string, newest Version, client func(*cabi.Link, cabi.Address, scoapi.Plugin) *T) (*T, error) {
	return Lookup(h, name, Version{Major: newest.Major}, func(link *cabi.Link, table cabi.Address) *T {
		return client(link, table, h.Self())
	})
}
