package mem

import (
	"slices"
	"sync"
	"time"
)

const (
	maxIdleScratchBytes = 64 << 20
	idleScratchLife     = 250 * time.Millisecond
)

// ScratchPool keeps buffers for a moment after their use, because faulting a page in costs more than filling it.
// The zero value is ready, and safe for concurrent use.
type ScratchPool struct {
	mu    sync.Mutex
	idle  []*Scratch
	bytes int
}

// Get returns a buffer of any size, with unspecified contents.
func (p *ScratchPool) Get() *Scratch {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return new(Scratch)
	}
	s := p.idle[last]
	p.idle, p.bytes = p.idle[:last], p.bytes-len(s.mapping)
	return s
}

// Put takes a buffer back. What is kept is in no account, so it is at most a small part of the headroom: the bytes
// that the process can still bear. Put does not wait for anything to be unmapped.
func (p *ScratchPool) Put(s *Scratch, headroom int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bytes+len(s.mapping) > min(maxIdleScratchBytes, headroom/4) {
		go s.Close() // fails only for what is not mapped
		return
	}
	s.uses++
	uses := s.uses
	time.AfterFunc(idleScratchLife, func() { p.expire(s, uses) })
	p.idle, p.bytes = append(p.idle, s), p.bytes+len(s.mapping)
}

// expire closes a buffer, unless it has been used again.
func (p *ScratchPool) expire(s *Scratch, uses int) {
	p.mu.Lock()
	i := slices.IndexFunc(p.idle, func(idle *Scratch) bool { return idle == s && s.uses == uses })
	if i >= 0 {
		p.idle, p.bytes = slices.Delete(p.idle, i, i+1), p.bytes-len(s.mapping)
	}
	if p.mu.Unlock(); i >= 0 {
		_ = s.Close() // as above
	}
}
