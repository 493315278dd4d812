package pubsub

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/push"
	"github.com/sorreldb/sorrel/internal/resp"
)

// Burst joins consecutive messages to one channel, so that its receivers are found, and each of their queues locked,
// once for them all. It is for one goroutine, which must Flush before anything that may depend on their having been sent.
type Burst struct {
	first   *Delivery // nil while there is nothing to send
	channel []byte
	frames  resp.Writer // fewer than push.SharedBytes, so that no queue keeps them
	starts  []int
	after   int64
}

// Start is Delivery.Send, by the next Flush at the latest. channel is the one that d was prepared for.
func (b *Burst) Start(d *Delivery, channel []byte, after int64) {
	if b.Flush(); len(d.patterns) > 0 || len(d.frame) >= push.SharedBytes {
		d.Send(after)
		return
	}
	b.first, b.channel, b.after = d, append(b.channel, channel...), after
	b.starts, b.frames.Buf = append(b.starts, 0), append(b.frames.Buf, d.frame...)
}

// Add publishes one more message, if it has the same receivers as the first and costs at most maxWork.
// Otherwise it returns no receivers.
func (b *Burst) Add(kind Kind, channel, payload []byte, after int64, maxWork int) (receivers, work int) {
	const framing = len("$16384\r\n\r\n")
	d := b.first
	if d == nil || d.kind != kind || d.version != d.broker.version.Load() || !bytes.Equal(b.channel, channel) {
		return 0, 0
	}
	size := d.payloadAt + len(payload) + framing
	if work = push.Work(size, d.Receivers); work > maxWork || len(b.frames.Buf)+size >= push.SharedBytes {
		return 0, 0
	}
	b.starts, b.after = append(b.starts, len(b.frames.Buf)), max(b.after, after)
	b.frames.Buf = append(b.frames.Buf, d.frame[:d.payloadAt]...)
	b.frames.Bulk(payload)
	return d.Receivers, work
}

// Flush sends what has been kept.
func (b *Burst) Flush() {
	if b.first != nil {
		b.flush()
	}
}

func (b *Burst) flush() {
	resp3 := true // the protocol that the frames are marked for
	for _, s := range b.first.direct {
		s.queue.PushIf(b.frames.Buf, nil, b.after, func(wantsRESP3 bool) bool {
			if resp3 != wantsRESP3 {
				resp3 = wantsRESP3
				b.mark(resp3)
			}
			return !s.Ended()
		})
	}
	b.first.release()
	*b = Burst{channel: b.channel[:0], frames: resp.Writer{Buf: b.frames.Buf[:0]}, starts: b.starts[:0]}
}

func (b *Burst) mark(resp3 bool) {
	marker := byte('*')
	if resp3 {
		marker = '>'
	}
	for _, at := range b.starts {
		b.frames.Buf[at] = marker
	}
}
