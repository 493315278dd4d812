package mem

import "testing"

func TestAScratchIsKeptOnlyWhileItIsAffordableAndRecent(t *testing.T) {
	var p ScratchPool
	const size = 1 << 20
	used := func() *Scratch {
		s := p.Get()
		if _, err := s.Grow(size); err != nil {
			t.Fatal(err)
		}
		return s
	}
	if p.Put(used(), size); len(p.Get().mapping) > 0 {
		t.Error("a buffer was kept in all the room that is left")
	}
	s := used()
	p.idle, p.bytes, s.uses = []*Scratch{s}, size, 2 // as after two calls of Put, but with no timers
	if p.expire(s, 1); len(s.mapping) == 0 {
		t.Error("the timer of an earlier use closed a buffer")
	}
	if p.expire(s, 2); len(s.mapping) > 0 || p.bytes != 0 {
		t.Error("a buffer outlived its time")
	}
}
