package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/sorreldb/sorrel/internal/client"
)

// pipeState is what --pipe's three goroutines share. Only the first of them prints.
type pipeState struct {
	sentBytes, replies atomic.Int64
	sent, received     chan error
	refusals           chan string
}

// pipeInput sends standard input unparsed, so it learns which reply is the last by ending with an ECHO of its own.
func (p *program) pipeInput(ctx context.Context) error {
	conn, err := p.session.connect(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s, last := &pipeState{sent: make(chan error, 1), received: make(chan error, 1), refusals: make(chan string)}, rand.Text()
	go func() { s.sent <- s.send(conn, p.in, last) }()
	go func() { s.received <- s.receive(ctx, conn, last) }()
	refused, err := p.watchPipe(s)
	if p.out.printf("errors: %d, replies: %d\n", refused, s.replies.Load()); err == nil && refused > 0 {
		return errReported
	}
	return err
}

func (p *program) watchPipe(s *pipeState) (refused int, err error) {
	size, _ := fileSize(p.in)
	bar := p.startProgress("Sending", size, progressbar.OptionShowBytes(true))
	defer func() { bar.erase() }()
	ticks := time.NewTicker(100 * time.Millisecond)
	defer ticks.Stop()
	replies, heard, received := int64(0), time.Now(), false
	for sent := false; !sent || !received; {
		select {
		case text := <-s.refusals:
			bar.erase()
			p.errOut.printf("%s\n", text)
			refused++
		case err := <-s.sent:
			if err != nil {
				return refused, fmt.Errorf("sending: %w", err)
			}
			bar.erase()
			p.out.print("All data transferred. Waiting for the last reply...\n")
			bar, sent, heard = progress{}, true, time.Now()
		case err := <-s.received:
			if received = true; err != nil {
				return refused, p.session.lost(err)
			}
		case now := <-ticks.C:
			if bar.reach(s.sentBytes.Load()); replies != s.replies.Load() {
				replies, heard = s.replies.Load(), now
			} else if sent && p.pipeTimeout > 0 && now.Sub(heard) > p.pipeTimeout {
				return refused, fmt.Errorf("no reply for %v; the input may end in the middle of a command", p.pipeTimeout)
			}
		}
	}
	p.out.print("Last reply received from server.\n")
	return refused, nil
}

func (s *pipeState) send(conn *client.Conn, in io.Reader, last string) error {
	const pieceBytes = 1 << 20
	for {
		n, err := io.Copy(conn, io.LimitReader(in, pieceBytes))
		if s.sentBytes.Add(n); err != nil {
			return err
		}
		if n < pieceBytes {
			_, err = conn.Write(client.AppendCommand([]byte("\r\n"), "ECHO", last)) // the input's last line may lack its end
			return err
		}
	}
}

func (s *pipeState) receive(ctx context.Context, conn *client.Conn, last string) error {
	for {
		reply, err := conn.Receive()
		if err != nil || reply.Text == last {
			return err
		}
		if s.replies.Add(1); reply.IsError() {
			select {
			case s.refusals <- reply.Text:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}
