package host

import (
	"errors"
	"testing"
	"weak"

	"abikit/core/bind"
	"abikit/sdk/go/cabi"

	"example/rackapi"
	"example/rackhost"
)

// names is a rack_map that notes what it is asked.
type names []string

func (n *names) Map(name string) uint32 {
	if name != "" {
		*n = append(*n, name)
	}
	return 10
}

type rack struct {
	*rackhost.Loaded
	kinds []*rackapi.Descriptor
	asked names
	urids *rackapi.Map
}

func loadRack(name string) *rack {
	host := must(rackhost.NewHost(bind.Config[plugin]{}))
	r := &rack{Loaded: must(rackhost.Load(host, libraries[name], nil))}
	r.kinds, r.urids = all(r.Entries.EachDescribe(r.Link)), must(rackhost.ServeMap(host, &r.asked))
	return r
}

func (r *rack) instantiate(kind int) *rackapi.Unit {
	return must(r.kinds[kind].Instantiate(48000, []*rackapi.Feature{{ID: "other"}, rackapi.MapFeature(r.urids)}))
}

// connect gives a port a buffer that only the bindings hold.
func connect(u *rackapi.Unit, port uint32) weak.Pointer[float32] {
	data := append(make([]float32, 0, 16), 1, 2)
	if err := u.Connect(port, data); err != nil {
		panic(err)
	}
	return weak.Make(&data[0])
}

func TestRackUnits(t *testing.T) {
	inBoth(t, "rack", func(t *testing.T, name string) {
		r := loadRack(name)
		full := r.kinds[0]
		same(t, "the descriptors", []any{len(r.kinds), full.Label(), full.PortKinds(), full.PortNames()}, []any{2, "full", []int32{1, 2}, []string{"in", "out"}})
		same(t, "a descriptor that is asked for again", must(r.Entries.Describe(r.Link, 0)).Object().Address, full.Object().Address)
		is(t, "a missing feature", errorOf(full.Instantiate(48000, nil)), cabi.ErrRefused)

		u, out := r.instantiate(0), make([]float32, 2)
		replaced, in := connect(u, 0), connect(u, 0)
		is(t, "starting", errors.Join(u.Connect(1, out), u.Activate()), nil)
		is(t, "a port that there is not", u.Connect(2, out), cabi.MalformedError("rack_descriptor.connect: port is not below port_count"))
		collect()
		same(t, "which buffers are held", []bool{replaced.Value() != nil, in.Value() != nil}, []bool{false, true})
		allocatesNothing(t, "connect and run", func() error { return errors.Join(u.Connect(1, out), u.Run(2)) })
		same(t, "the output", out, []float32{11, 12})

		state := must(rackapi.LookupState(full))
		same(t, "the state", must(state.Save(u)), cabi.Some("11"))
		is(t, "no unit", errorOf(state.Save(nil)), cabi.MalformedError("rack_state.save: the object is nil"))
		stranger := loadRack("rack").instantiate(0)
		is(t, "another library's unit", errorOf(state.Save(stranger)), cabi.MalformedError("rack_state.save: the object is another plugin's"))

		is(t, "cleanup", u.Cleanup(), nil)
		for _, err := range []error{u.Run(2), u.Cleanup(), u.Activate(), u.Connect(0, out), errorOf(state.Save(u))} {
			is(t, "a call after cleanup", err, cabi.ErrDestroyed)
		}
		same(t, "the calls", r.asked, names{"full", "activate", "deactivate", "cleanup"})
		collect()
		same(t, "a buffer is held after cleanup", in.Value() != nil && u != nil, false)

		dropped := connect(r.instantiate(0), 0)
		collect()
		same(t, "a buffer is held for a unit that only C knows", dropped.Value() != nil, true)
		is(t, "unload", r.Unload(), nil)
		same(t, "the calls of the unload", r.asked[4:], names{"full", "cleanup"})
	})
}

func TestRackFilters(t *testing.T) {
	inBoth(t, "rack", func(t *testing.T, name string) {
		r := loadRack(name)
		small, large := must(r.Entries.FilterNew(r.Link, 2, 1)), must(r.Entries.FilterNew(r.Link, 2, 2))
		in, out := []uint32{0, 1, 2}, make([]uint32, 3)
		allocatesNothing(t, "apply", func() error { return small.Apply(in, out) })
		same(t, "the pixels", out, []uint32{^uint32(0), ^uint32(1), 0})
		is(t, "too few pixels", large.Apply(in, out), cabi.ErrLength)
		is(t, "delete", small.Delete(), nil)
		is(t, "a call after delete", small.Apply(in, out), cabi.ErrDestroyed)
		is(t, "an export that is not there", errorOf(r.Entries.Checksum(r.Link, nil, 0, 0)), cabi.MissingExportError("rack_checksum"))
	})
}

func TestRackNullSlots(t *testing.T) {
	r := loadRack("rack")
	u := r.instantiate(1)
	same(t, "which are there", []bool{u.HasActivate(), r.instantiate(0).HasActivate()}, []bool{false, true})
	is(t, "a start and a stop that are NULL", errors.Join(u.Activate(), u.Deactivate(), u.Activate(), u.Cleanup()), nil)
	is(t, "a NULL start after cleanup", u.Activate(), cabi.ErrDestroyed)
	same(t, "any other NULL", r.instantiate(1).Attach(nil).Error(), "rack_descriptor.attach is NULL in the table on offer")
	is(t, "a NULL lookup", errorOf(rackapi.LookupState(r.kinds[1])), cabi.ErrAbsent)
}
