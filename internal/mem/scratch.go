package mem

import (
	"errors"
	"fmt"
)

// Scratch is a large buffer in a mapping of its own. It takes memory only where it has been written,
// grows without copying on Linux, and goes back to the system as soon as it is closed.
// The zero value is empty.
type Scratch struct {
	mapping []byte
	uses    int // for ScratchPool
}

// Grow makes the buffer at least n bytes long and returns it, contents kept. Slices from earlier calls
// become invalid.
func (s *Scratch) Grow(n int) ([]byte, error) {
	if n <= len(s.mapping) {
		return s.mapping, nil
	}
	n = pagesFor(max(n, 2*len(s.mapping))) * pageBytes
	var grown []byte
	var err error
	if s.mapping == nil {
		grown, err = mapScratch(n)
	} else {
		grown, err = remap(s.mapping, n)
	}
	if err != nil {
		return nil, fmt.Errorf("mapping a buffer of %d bytes: %w", n, err)
	}
	s.mapping = grown
	return grown, nil
}

// Close unmaps the buffer, which takes time in proportion to its size.
func (s *Scratch) Close() error {
	if s.mapping == nil {
		return nil
	}
	mapping := s.mapping
	s.mapping = nil
	return unreserve(mapping)
}

func mapScratch(n int) ([]byte, error) {
	b, err := reserve(n)
	if err != nil {
		return nil, err
	}
	if err := commit(b); err != nil {
		return nil, errors.Join(err, unreserve(b))
	}
	refuseHugePages(b)
	return b, nil
}
