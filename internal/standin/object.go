package standin

import (
	"fmt"
	"slices"
	"strconv"

	"abikit/core/native"
	"abikit/internal/callshape"
	"abikit/internal/contract"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// object is a table or a handle that one side has given the other. Scripts name it by its number.
type object struct {
	number int
	at     cabi.Address
	kind   *contract.Object // nil for a table that no function takes as this
	table  *contract.Record // nil for a handle
	load   *load
	parent *object // that it was got from
	ofHost bool

	creation *group           // the arguments that it was made with
	stops    []*contract.Call // that its starts have made due
}

func (o *object) String() string {
	name := ""
	if o.table != nil {
		name = o.table.Name
	} else {
		name = o.kind.Name
	}
	if o.number == 0 {
		return name
	}
	return fmt.Sprintf("%s#%d", name, o.number)
}

func (o *object) isA(v *contract.Value) bool {
	return o.kind != nil && o.kind == v.Object || o.table != nil && o.table == v.Pointee()
}

func (o *object) madeWith() *group {
	if o == nil {
		return nil
	}
	return o.creation
}

// nearest returns the first that is wanted of o and the objects that it was got from. o may be nil.
func (o *object) nearest(wanted func(*object) bool) *object {
	for o != nil && !wanted(o) {
		o = o.parent
	}
	return o
}

func (o *object) fields() *group { return cell{Value: structOf(o.table), at: o.at}.open() }

// newest returns the last wanted object that is still there, whichever load it belongs to.
func (h *Host) newest(wanted func(*object) bool) *object {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, o := range slices.Backward(h.objects) {
		if wanted(o) {
			return o
		}
	}
	return nil
}

// latest is [Host.newest] among the load's own.
func (l *load) latest(wanted func(*object) bool) *object {
	return l.newest(func(o *object) bool { return o.load == l && wanted(o) })
}

func (l *load) objectAt(c cell) *object {
	at := c.pointer()
	return l.newest(func(o *object) bool { return o.at == at && o.isA(c.Value) })
}

// numbered finds the object that a word such as #2 names.
func (h *Host) numbered(word string) (*object, error) {
	n, _ := strconv.Atoi(word[1:])
	if o := h.newest(func(o *object) bool { return o.number == n }); o != nil && n > 0 {
		return o, nil
	}
	return nil, fmt.Errorf("there is no object %s: /status lists those that are alive", word)
}

func (l *load) add(o *object) *object {
	l.mu.Lock()
	defer l.mu.Unlock()
	isEntry := l.api.Entry != nil && o.table == l.api.Entry.Table
	if o.load = l; o.creation != nil || !o.ofHost && !isEntry { // of the rest there is only one
		l.lastNumber++
		o.number = l.lastNumber
	}
	l.objects = append(l.objects, o)
	return o
}

// issue makes an object of the host's, which is an address and nothing more.
func (l *load) issue(kind *contract.Object, creation *group) *object {
	size := spec.NewLayout(spec.Targets[callshape.Here]).Of(kind.Type.Pointee()).Size
	return l.add(&object{at: native.Alloc(max(size, wordSize)), kind: kind, ofHost: true, creation: creation})
}

// forget drops an object that was destroyed, and the extensions that were looked up on it.
func (h *Host) forget(gone *object) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.objects = slices.DeleteFunc(h.objects, func(o *object) bool {
		return o == gone || o.parent == gone && o.creation == nil
	})
}
