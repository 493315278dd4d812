package command

import (
	"sync"
	"sync/atomic"
)

// spares lends executors. Each has a flag of its own, and a core asks first for the one that it had last, so cores that
// borrow at the same time write no memory in common.
type spares struct {
	all  []*Executor
	last sync.Pool // of *Executor, which may have been lent since

	mu      sync.Mutex
	waiting atomic.Int32   // changed under mu
	passed  chan *Executor // to those that wait, first come first served
}

// Borrow returns a spare executor, waiting if all are in use. Give it back before waiting for anything else.
func (in *Instance) Borrow() *Executor {
	s := &in.spares
	if x, ok := s.last.Get().(*Executor); ok && s.waiting.Load() == 0 && x.lent.CompareAndSwap(false, true) {
		return x
	}
	if x := s.takeOrEnlist(); x != nil {
		return x
	}
	return <-s.passed
}

func (s *spares) takeOrEnlist() *Executor {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting.Add(1) // first, so that whoever returns one during the search sees it
	for _, x := range s.all {
		if x.lent.CompareAndSwap(false, true) {
			s.waiting.Add(-1)
			return x
		}
	}
	return nil
}

// Return gives back a borrowed executor.
func (in *Instance) Return(x *Executor) {
	s := &in.spares
	x.lent.Store(false)
	if s.last.Put(x); s.waiting.Load() == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting.Load() > 0 && x.lent.CompareAndSwap(false, true) {
		s.waiting.Add(-1)
		s.passed <- x
	}
}
