package core

import (
	"errors"
	"fmt"
	"sync"

	"abikit/core/native"
)

// Images holds the code of a host's plugins, one image to a load, and knows
// whose fault a fault is. P identifies a load. It is safe from any thread.
type Images[P comparable] struct {
	onStray func(P, *native.Fault)

	mu      sync.Mutex
	byOwner map[P]native.Image
	owners  map[native.Image]P
}

// NewImages returns an empty set. onStray hears, on the faulting thread, of a
// fault that no guarded call could return.
func NewImages[P comparable](onStray func(P, *native.Fault)) *Images[P] {
	return &Images[P]{onStray: onStray, byOwner: map[P]native.Image{}, owners: map[native.Image]P{}}
}

// Open loads a private copy of the library at path as owner's image.
func (im *Images[P]) Open(owner P, name, path string, exports ...string) (*native.Library, error) {
	library, err := native.Open(name, path, exports...)
	if err == nil {
		im.Add(owner, library)
	}
	return library, err
}

// NewModule makes an image for owner's Go code.
func (im *Images[P]) NewModule(owner P, name string) (*native.Module, error) {
	module, err := native.NewModule(name)
	if err == nil {
		im.Add(owner, module)
	}
	return module, err
}

// Add makes an image that the caller has opened owner's.
func (im *Images[P]) Add(owner P, image native.Image) {
	image.OnStrayFault(func(f *native.Fault) { im.onStray(owner, f) })
	im.mu.Lock()
	defer im.mu.Unlock()
	im.byOwner[owner], im.owners[image] = image, owner
}

// take hands over owner's image, or nil, so that it is disposed of only once.
func (im *Images[P]) take(owner P) native.Image {
	im.mu.Lock()
	defer im.mu.Unlock()
	image := im.byOwner[owner]
	delete(im.byOwner, owner)
	return image
}

// Close unloads owner's image, if it has one. When a library stays mapped, Close
// returns the likely cause, and its faults are still owner's.
func (im *Images[P]) Close(owner P) (pinned string) {
	image := im.take(owner)
	switch image := image.(type) {
	case *native.Library:
		pinned = image.Close()
	case *native.Module:
		image.Close()
	}
	if pinned == "" {
		im.mu.Lock()
		defer im.mu.Unlock()
		delete(im.owners, image)
	}
	return pinned
}

// Abandon leaves owner's image mapped for good, because its code may still be
// running or be called. Its faults are still owner's, and Close does nothing.
func (im *Images[P]) Abandon(owner P) {
	if library, ok := im.take(owner).(*native.Library); ok {
		library.Abandon()
	}
}

// Blame takes the error of a guarded call into callee. The culprit is the first
// plugin on the faulting stack, or else callee.
func (im *Images[P]) Blame(callee P, err error) (culprit P, fault *native.Fault) {
	fault, ok := errors.AsType[*native.Fault](err)
	if !ok {
		fault = &native.Fault{Kind: native.Panic, Value: err}
	}
	im.mu.Lock()
	defer im.mu.Unlock()
	if culprit, ok = im.owners[fault.Image]; ok {
		return culprit, fault
	}
	return callee, fault
}

// CrashMessage describes a contained fault. where names the callback.
func CrashMessage(plugin, where string, fault *native.Fault) string {
	return fmt.Sprintf("crashed inside plugin %q during %s: %v", plugin, where, fault)
}
