package cluster

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/group"
)

// receive delivers another node's messages. Its older stream is ended first, which keeps them in order.
func (p *post) receive(s *group.Stream, r request) {
	if r.From == nil {
		return
	}
	if r.From.Group != p.group.GroupStatus().Group {
		if err := p.inCluster(r); err != nil {
			p.reply(s, answer{}, err)
			return
		}
	}
	this := &receiver{func() { _ = s.Close() }, make(chan struct{})}
	p.receiving.Lock()
	older := p.senders[r.From.Node]
	p.senders[r.From.Node] = this
	if p.receiving.Unlock(); older != nil {
		older.cancel()
		<-older.done
	}
	if s.SetPatience(postPatience); p.reply(s, answer{}, nil) {
		_ = readMessages(&packetReader{stream: s}, p.instance.DeliverForwarded) // the sender dials again
	}
	close(this.done)
	p.receiving.Lock()
	defer p.receiving.Unlock()
	if p.senders[r.From.Node] == this {
		delete(p.senders, r.From.Node)
	}
}

// packetReader reads a stream's packets as one run of bytes, and now and then tells the sender that it does.
type packetReader struct {
	stream   *group.Stream
	rest     []byte
	answered time.Time
}

func (r *packetReader) Read(into []byte) (n int, err error) {
	for len(r.rest) == 0 && err == nil {
		if r.rest, err = r.stream.Receive(); err == nil && time.Since(r.answered) > postPatience/8 {
			r.answered, err = time.Now(), r.stream.Send(nil)
		}
	}
	n = copy(into, r.rest)
	r.rest = r.rest[n:]
	return n, err
}

var errBadMessage = errors.New("malformed message")

// readMessages reads what bundle.add writes, until an error. It takes memory only as the bytes come.
func readMessages(from io.Reader, deliver func(command.Publication)) error {
	r := bufio.NewReader(from)
	var channel, message bytes.Buffer
	for {
		kind, err := r.ReadByte()
		if err == nil && kind > 1 {
			err = errBadMessage
		}
		if err == nil {
			err = readCounted(r, &channel)
		}
		if err == nil {
			err = readCounted(r, &message)
		}
		if err != nil {
			return err
		}
		deliver(command.Publication{Shard: kind == 1, Channel: channel.Bytes(), Message: message.Bytes()})
		if channel.Cap()+message.Cap() > bundleBytes {
			channel, message = bytes.Buffer{}, bytes.Buffer{}
		}
	}
}

func readCounted(r *bufio.Reader, into *bytes.Buffer) error {
	length, err := binary.ReadUvarint(r)
	for into.Reset(); err == nil && length > 0; {
		var part []byte
		part, err = r.Peek(int(min(length, uint64(r.Size()))))
		into.Write(part)
		_, _ = r.Discard(len(part)) // they are in the buffer
		length -= uint64(len(part))
	}
	return err
}
