package template

// A Source renders requests that never repeat. It visits every element of its space before it visits any again, so
// two requests that are in flight together are not about the same one.
type Source struct {
	template *Template
	request  *request
	order    []int
	buf      []byte
}

// Source starts a sequence of requests.
func (t *Template) Source(space Space) *Source {
	r := newRequest(space, randomSeed)
	r.visits = make([]int32, space.Keys)
	return &Source{template: t, request: r, order: r.rng.Perm(space.Size())}
}

// Next renders so many batches of so many requests. They are valid until the next call.
func (s *Source) Next(batches, requests int) []Batch {
	r, stream := s.request, make([]Batch, batches)
	s.buf = s.buf[:0]
	for i := range stream {
		start := len(s.buf)
		for range requests {
			r.moveTo(s.order[r.seq%len(s.order)])
			s.buf = s.template.render(s.buf, r)
			r.seq++
			r.visits[r.key]++
		}
		stream[i] = Batch{s.buf[start:], requests * len(s.template.commands)}
	}
	return stream
}

// Commands returns the number of commands in one request.
func (t *Template) Commands() int { return len(t.commands) }
