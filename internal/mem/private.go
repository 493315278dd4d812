package mem

import "reflect"

// Private returns a field that another module's struct does not export. It panics if there is none of that name and type.
func Private[T any](object reflect.Value, name string) *T {
	field := object.FieldByName(name)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Interface().(*T)
}
