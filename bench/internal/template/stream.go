package template

import (
	"bytes"
	"iter"
)

const (
	// With several visits a write still changes its element when the stream repeats.
	visitsPerElement = 3
	maxStreamBytes   = 128 << 20
	// A sweep of large values sends fewer at once.
	maxSweepBatchBytes = 1 << 20
)

// A Space is the data that requests are about.
type Space struct {
	Keys     int
	Elements int // per key; 0 for strings
}

// Size is the number of elements in the space, counting a string as one.
func (s Space) Size() int { return s.Keys * s.perKey() }

func (s Space) perKey() int { return max(s.Elements, 1) }

// A Batch is the commands that a connection sends before it awaits replies.
type Batch struct {
	Bytes    []byte
	Commands int
}

// Sweep yields one request for each element of the space, in batches of about
// pipeline commands. It goes key by key, with keys and elements both shuffled.
// A batch's bytes are valid until the next is yielded.
func (t *Template) Sweep(space Space, pipeline int) iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		r := newRequest(space, sweepSeed)
		elems := r.rng.Perm(space.perKey())
		var b Batch
		for _, r.key = range r.rng.Perm(space.Keys) {
			for _, r.elem = range elems {
				b.Bytes = t.render(b.Bytes, r)
				if b.Commands += len(t.commands); b.Commands < pipeline && len(b.Bytes) < maxSweepBatchBytes {
					continue
				}
				if !yield(b) {
					return
				}
				b = Batch{Bytes: b.Bytes[:0]}
			}
		}
		if b.Commands > 0 {
			yield(b)
		}
	}
}

// Once pre-renders a Sweep.
func (t *Template) Once(space Space, pipeline int) []Batch {
	var stream []Batch
	for b := range t.Sweep(space, pipeline) {
		stream = append(stream, Batch{bytes.Clone(b.Bytes), b.Commands})
	}
	return stream
}

// Random pre-renders equal batches of about pipeline commands, to be sent in a
// cycle. They visit every element of the space a few times in random order, or
// as many as fit in maxStreamBytes.
func (t *Template) Random(space Space, pipeline int) []Batch {
	r := newRequest(space, randomSeed)
	requestBytes := len(t.render(nil, r))
	perBatch := (pipeline-1)/len(t.commands) + 1
	requests := min(visitsPerElement*space.Size(), maxStreamBytes/requestBytes+1)
	stream := make([]Batch, (requests-1)/perBatch+1)
	order := r.rng.Perm(len(stream) * perBatch)

	// One buffer, so that the sender reads memory in order.
	buf := make([]byte, 0, len(order)*requestBytes*9/8)
	for i := range stream {
		start := len(buf)
		for _, pick := range order[i*perBatch:][:perBatch] {
			r.moveTo(pick)
			buf = t.render(buf, r)
		}
		stream[i] = Batch{buf[start:], perBatch * len(t.commands)}
	}
	return stream
}
