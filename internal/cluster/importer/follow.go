package importer

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/sleep"
)

const (
	readBytes = 128 << 10
	// sendEvery is how long a command may wait for others to share its batch.
	sendEvery = 10 * time.Millisecond
	ackEvery  = 50 * time.Millisecond
)

// follower is a part while one link's stream lasts.
type follower struct {
	*part
	*stream
	// arrived is closed when the link breaks, and broken then says why.
	arrived chan []byte
	broken  error
	// sent is the offset of the last round.
	sent int64
}

// follow passes the stream on until something fails.
func (p *part) follow(ctx context.Context, up link, s *stream) error {
	f := &follower{part: p, stream: s, arrived: make(chan []byte), sent: s.offset}
	linked, cancel := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer up.close()
	defer cancel()
	helpers.Go(func() { f.read(linked, up) })
	helpers.Go(func() {
		// The source cannot fail over to Sorrel, so its WAIT must not count on what is here.
		for up.Acknowledge(s.awaited.Load(), -1) == nil && sleep.For(linked, ackEvery) {
		}
	})
	if err := s.out.wait(); err != nil {
		return err
	}
	p.committed.Store(s.offset)
	p.stage.Store(Following)
	for due := time.Tick(sendEvery); ; {
		err := f.advance(ctx, math.MaxInt64)
		if err != nil {
			return err
		}
		select {
		case more, ok := <-f.arrived:
			if f.add(more); !ok {
				// The less there is to resume, the likelier that the primary still has it.
				return cmp.Or(f.sendNews(ctx), f.broken)
			}
		case <-due:
			err = f.sendNews(ctx)
		case err = <-s.out.sending:
			s.out.sending = nil
		case q := <-p.inquiries:
			err = f.answer(ctx, q)
		}
		if err != nil {
			return err
		}
	}
}

func (f *follower) read(ctx context.Context, up link) {
	defer close(f.arrived)
	// The receiver has copied one buffer before it takes the other.
	for buf, spare := make([]byte, readBytes), make([]byte, readBytes); ; buf, spare = spare, buf {
		n, err := up.Read(buf)
		if err != nil {
			f.broken = fmt.Errorf("reading its stream: %w", err)
			return
		}
		select {
		case f.arrived <- buf[:n]:
		case <-ctx.Done():
			f.broken = ctx.Err()
			return
		}
	}
}

// advance takes the commands that have arrived, up to an offset.
func (f *follower) advance(ctx context.Context, limit int64) error {
	for f.offset < limit {
		took, err := f.next()
		if took && f.out.full() {
			err = f.sendNews(ctx)
		}
		if !took || err != nil {
			return err
		}
	}
	return nil
}

// sendNews starts a round if there is anything new, but never within a transaction.
func (f *follower) sendNews(ctx context.Context) error {
	if f.inMulti || f.offset == f.sent {
		return nil
	}
	return f.send(ctx)
}

func (f *follower) send(ctx context.Context) error {
	offset := f.offset
	f.sent = offset
	return f.out.send(ctx, f.markOf, func() { f.committed.Store(offset) })
}
