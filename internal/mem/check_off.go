//go:build !memcheck

package mem

type checker struct{}

func (*checker) allocated(*Heap, Ref) {}
func (*checker) freed(*Heap, Ref)     {}
func (*checker) lent(*Heap, Ref)      {}
func (*checker) unchanged(*Heap, Ref) {}
