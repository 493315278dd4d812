package packed

// Resizable holds a sequence, possibly among other bytes. A value.Body is one.
type Resizable interface {
	Bytes() []byte
	// Resize keeps the first n bytes and returns them all, possibly moved.
	Resize(n int) []byte
}

// Splice replaces the remove bytes at an offset with a gap of insert bytes, for the caller to fill. It returns
// the whole of b. Slices taken from b before are invalid.
func Splice(b Resizable, at, remove, insert int) []byte {
	body := b.Bytes()
	had := len(body)
	if insert > remove {
		body = b.Resize(had + insert - remove)
	}
	if insert != remove {
		copy(body[at+insert:], body[at+remove:had])
	}
	if insert < remove {
		body = b.Resize(had + insert - remove)
	}
	return body
}
