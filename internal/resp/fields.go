package resp

// Field writes one entry of a map.
func (w *Writer) Field(name, value string) {
	w.BulkString(name)
	w.BulkString(value)
}

// IntField is Field for an integer.
func (w *Writer) IntField(name string, value int64) {
	w.BulkString(name)
	w.Int(value)
}

// Flags writes a set of names, each as a status.
func (w *Writer) Flags(names []string) {
	w.Set(len(names))
	for _, name := range names {
		w.Status(name)
	}
}
