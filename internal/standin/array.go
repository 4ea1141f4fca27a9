package standin

import (
	"cmp"
	"fmt"

	"abikit/core/native"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

func (e *encoder) sequence(c cell, l literal) (cabi.Address, error) {
	if c.Shape == contract.List && l.kind == blank {
		l = everyExtension(c.Reached())
	}
	n := lengthOf(c.Value, l)
	if c.Shape != contract.List {
		n = max(n, c.count())
	}
	if n >= maxBytes/max(c.stride(), sizeOf(c.Elem), 1) {
		return 0, fmt.Errorf("an array has at most %d MiB", maxBytes>>20)
	}
	spare := max(sizeOf(c.Elem)-c.stride(), 0) // and no more, so that a sanitizer sees a step past the end
	if c.Shape == contract.List || c.Meaning == spec.String {
		spare = sizeOf(c.Elem) // for what ends it
	}
	c.setPointer(native.Alloc(n*c.stride() + spare))
	return c.pointer(), e.putElements(c, n, l)
}

// everyExtension lists one r for each of the host's extensions that such a record can carry.
func everyExtension(r *contract.Record) literal {
	all := literal{kind: list, times: 1}
	if r == nil {
		return all
	}
	for _, v := range r.Members {
		for _, extension := range lists.Filter(v.Extensions, (*contract.Record).IsHostTable) {
			id := literal{kind: text, label: v.ID.Name, text: extension.IDs[0].Value.Text}
			all.items = append(all.items, literal{kind: record, items: []literal{id}})
		}
	}
	return all
}

// putElements writes the first n elements of c.
func (e *encoder) putElements(c cell, n int, l literal) error {
	if isTextual(c.Value) && l.kind != list {
		content, err := e.text(c.Value, l)
		if c.Shape == contract.Inline && c.Meaning == spec.String && n > 0 {
			if n--; len(content) > n && l.kind != blank {
				return fmt.Errorf("%s is over %d bytes", l, n)
			}
		}
		copy(cabi.View[byte](c.first(), n), content)
		return err
	}
	if l.kind != list && l.kind != blank {
		return fmt.Errorf("%s is no list: write one as [1, 2, 3] or [0; 64]", l)
	}
	if c.Elem.Shape == contract.Number || c.Dir == spec.Out && c.Elem.Shape != contract.Struct { // the rest stay zero
		n = min(n, l.len())
	}
	for i := range n {
		if err := e.put(c.elem(i), l.item(i)); err != nil {
			return err
		}
		if inner := c.elem(i); inner.Shape == contract.Span && l.item(i).len() > inner.count() {
			return fmt.Errorf("a buffer has %d elements, and room for %d", l.item(i).len(), inner.count())
		}
	}
	return nil
}

// buffer returns memory of no stated length. A list may say what it holds, as in float[1, 2].
func (e *encoder) buffer(c cell, l literal) (cabi.Address, error) {
	elem := cmp.Or(c.Elem, numberOf("uint8_t"))
	switch {
	case l.kind == text:
		content := l.text
		l = literal{kind: list, times: 1}
		for _, b := range []byte(content) {
			l.items = append(l.items, number(int(b)))
		}
	case l.kind == list && l.text != "" && !spec.Scalar(l.text).Known():
		return 0, fmt.Errorf("%s is no type of number", l.text)
	case l.kind == list && l.text != "":
		elem = numberOf(spec.Scalar(l.text))
	}
	if l.len() >= maxBytes/max(sizeOf(elem), 1) {
		return 0, fmt.Errorf("an array has at most %d MiB", maxBytes>>20)
	}
	p := native.Alloc(l.len()*sizeOf(elem) + unstatedBytes)
	if l.kind == blank {
		return p, nil
	}
	return p, e.putElements(e.remember(p, elem, l.len()).cell, l.len(), l)
}
