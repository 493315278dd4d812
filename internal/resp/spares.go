package resp

import (
	"sync"
	"weak"
)

const (
	// MinSpareBytes is the size of the smallest buffer that Spares takes.
	MinSpareBytes = 256 << 10
	maxSpares     = 64
)

// Spares finds the memory of long requests and replies again, unless the collector has had it first. Fresh memory costs more than
// the copy into it. Spares is safe for concurrent use.
type Spares struct {
	mu      sync.Mutex
	buffers [maxSpares]weak.Pointer[[]byte]
	next    int
}

// Put gives up a buffer, to which nothing else may refer.
func (s *Spares) Put(b []byte) {
	if cap(b) >= MinSpareBytes {
		s.put(weak.Make(new(b)))
	}
}

func (s *Spares) put(b weak.Pointer[[]byte]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.buffers[s.next], s.next = b, (s.next+1)%maxSpares
}

// Get returns an empty buffer with room for a size, and for at most a quarter more.
func (s *Spares) Get(size int) []byte {
	if s != nil && size >= MinSpareBytes {
		if b := s.take(size); b != nil {
			return b
		}
	}
	return make([]byte, 0, size)
}

func (s *Spares) take(size int) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, spare := range s.buffers {
		if b := spare.Value(); b != nil && size <= cap(*b) && cap(*b) <= size+size/4 {
			s.buffers[i] = weak.Pointer[[]byte]{}
			return (*b)[:0]
		}
	}
	return nil
}
