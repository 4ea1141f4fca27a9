package cabi

import "slices"

// Extension is a table or struct that is on offer to whoever asks for one of its IDs.
type Extension struct {
	IDs   []string
	Offer Offer
}

// Extension returns the address of the one that o has for id, or NULL. It asks for the list
// once, and serves each extension once, until o ends.
func (o *Object) Extension(id string, list func() []Extension) Address {
	o.lookups.Lock()
	defer o.lookups.Unlock()
	if !o.asked {
		o.extensions, o.asked, o.found = list(), true, map[int]Address{}
	}
	i := slices.IndexFunc(o.extensions, func(e Extension) bool { return slices.Contains(e.IDs, id) })
	if i >= 0 && o.found[i] == 0 {
		o.found[i] = o.link.Serve(o.extensions[i].Offer)
		if part := o.link.objects.find(o.found[i]); part != nil {
			o.parts.Store(new(append(slices.Clip(o.extended()), part)))
		}
	}
	return o.found[i]
}

// OfferData returns the offer of a struct, which then lasts as long as the link.
func OfferData(data Encoder) Offer {
	return func(l *Link) (Address, error) { return data.Encode(l.ForPlugin().Arena()), nil }
}

// Found is an extension of the other side's, before a generated Lookup function gives it its type.
type Found struct {
	Link    *Link
	Address Address // NULL if there is none
	On      *Object // what it was looked up on, or nil
}

// Encode returns f's address.
func (f Found) Encode(*Arena) Address { return f.Address }

// Lookup returns what ask finds for the first of the ids that it knows, or else a [MissingExtensionError].
func Lookup(ask func(id string) (Found, error), ids ...string) (Found, error) {
	for _, id := range ids {
		if found, err := ask(id); err != nil || found.Address != 0 {
			return found, err
		}
	}
	return Found{}, MissingExtensionError(ids[0])
}
