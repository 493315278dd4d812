package pubsub

import "github.com/sorreldb/sorrel/internal/push"

// Burst joins consecutive messages for the same subscribers, so that each queue is locked once for them all.
// It is for one goroutine, which must Flush before anything that may depend on the messages having been sent.
type Burst struct {
	to     []*subscription
	frames []byte // fewer than push.SharedBytes, so that no queue keeps them
	starts []int
	after  int64
}

// Send is Delivery.Send, by the next Flush at the latest.
func (b *Burst) Send(d *Delivery, after int64) {
	if len(d.patterns) > 0 || len(d.frame) >= push.SharedBytes {
		b.Flush()
		d.Send(after)
		return
	}
	// Two snapshots of a roster with the same array and length have the same members.
	if len(b.to) != len(d.direct) || &b.to[0] != &d.direct[0] || len(b.frames)+len(d.frame) >= push.SharedBytes {
		b.Flush()
		b.to = d.direct
	}
	b.starts, b.frames, b.after = append(b.starts, len(b.frames)), append(b.frames, d.frame...), max(b.after, after)
	d.release()
}

// Flush sends what has been kept.
func (b *Burst) Flush() {
	if b.to != nil {
		b.flush()
	}
}

func (b *Burst) flush() {
	resp3 := true // the protocol that the frames are marked for
	for _, s := range b.to {
		s.queue.PushIf(b.frames, nil, b.after, func(wantsRESP3 bool) bool {
			if resp3 != wantsRESP3 {
				resp3 = wantsRESP3
				b.mark(resp3)
			}
			return !s.Ended()
		})
	}
	*b = Burst{frames: b.frames[:0], starts: b.starts[:0]}
}

func (b *Burst) mark(resp3 bool) {
	marker := byte('*')
	if resp3 {
		marker = '>'
	}
	for _, at := range b.starts {
		b.frames[at] = marker
	}
}
