package cabi

import "iter"

// Each yields what get gives for each index below what count returns. An error ends the list.
func Each[I Integer, N Integer | int, T any](count func() (N, error), get func(I) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		n, err := count()
		if err != nil {
			yield(*new(T), err)
		}
		for i := N(0); i < n && err == nil; i++ {
			var v T
			if v, err = get(I(i)); !yield(v, err) {
				return
			}
		}
	}
}

// UntilNull yields what get gives for each index, up to the first zero value. An error ends the list.
func UntilNull[I Integer, T comparable](get func(I) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var null T
		for i := I(0); ; i++ {
			v, err := get(i)
			if err == nil && v == null || !yield(v, err) || err != nil || i+1 < i {
				return
			}
		}
	}
}

// Outside reports whether index is not from 0 to below count.
func Outside[I Integer](index I, count int) bool {
	return index < 0 || count < 0 || uint64(index) >= uint64(count)
}
