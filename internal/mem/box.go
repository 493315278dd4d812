package mem

import "unsafe"

// Box returns an interface value that refers to *p, where a conversion would allocate a copy. The sample must be an
// interface value that holds a T. *p must not change while the result is in use.
func Box[Interface any, T ~string | ~float64](sample Interface, p *T) Interface {
	(*[2]unsafe.Pointer)(unsafe.Pointer(&sample))[1] = unsafe.Pointer(p)
	return sample
}
