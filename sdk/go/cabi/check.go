package cabi

import "runtime"

// CheckEach checks the n structs that lie stride bytes apart from p, if p is not NULL.
func CheckEach(p Address, n, stride int, check func(p Address, size int) error) error {
	for i := 0; i < n && p != 0; i++ {
		if err := check(p.Add(i*stride), stride); err != nil {
			return err
		}
	}
	return nil
}

// CheckList checks the struct of a size behind each pointer of a list that ends with NULL.
func CheckList(p Address, size int, check func(p Address, size int) error) error {
	return CheckEach(p, ListLen(p), wordSize, func(at Address, _ int) error { return check(Load[Address](at), size) })
}

// Fits reports whether structs of at least a size and of an alignment can lie stride bytes apart.
func Fits(stride, size, align int) bool { return stride >= size && stride%align == 0 }

// ByTarget returns the value, such as a size or an offset, that holds where this code runs.
func ByTarget[T any](linuxAMD64, linuxARM64, windowsAMD64 T) T {
	switch {
	case runtime.GOOS == "windows":
		return windowsAMD64
	case runtime.GOARCH == "arm64":
		return linuxARM64
	}
	return linuxAMD64
}

// Zero clears the size bytes at p, unless p is NULL.
func Zero(p Address, size int) { clear(View[byte](p, size)) }

// ZeroArray clears the n values of a size at p. It leaves them if n is not from 1 to
// limit, since such a length is not to be believed.
func ZeroArray(p Address, size, n, limit int) {
	if 0 < n && n <= limit {
		Zero(p, n*size)
	}
}

// ZeroSized clears as much of the known bytes of a struct as its size field covers,
// but for that field, which is an N at sizeOffset.
func ZeroSized[N Integer](p Address, sizeOffset, known int) {
	if p != 0 {
		size := Load[N](p.Add(sizeOffset))
		ZeroArray(p, 1, min(int(size), known), known)
		Store(p.Add(sizeOffset), size)
	}
}
