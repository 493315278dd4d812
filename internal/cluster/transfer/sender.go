package transfer

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/slot"
)

const (
	// stallPatience is how long the receiver may commit nothing of what it has been given.
	stallPatience = 30 * time.Second
	// maxCatchUps is how often the tail may turn out to be long, though its writers are paced.
	maxCatchUps = 32
)

var (
	errClosed  = errors.New("the transfer was given up")
	errStalled = fmt.Errorf("the target has committed nothing for %v", stallPatience)
)

// Sender is the source's side of a transfer: CatchUp, hold the slots, Drain. After an error it is of no more use.
type Sender struct {
	ctx    context.Context
	fail   context.CancelCauseFunc
	stream Stream
	sink   sink
	export *engine.Export

	ending   atomic.Bool
	finished chan struct{}
	running  sync.WaitGroup
}

// Progress is how much has been sent.
type Progress struct {
	Keys int64
	// Bytes counts only what the receiver has committed.
	Bytes int64
}

// Start begins a transfer of slots that the server serves. The Sender must be closed, which closes the stream.
func Start(ctx context.Context, from *command.Instance, slots slot.Set, caution engine.Caution, stream Stream) *Sender {
	s := &Sender{stream: stream, finished: make(chan struct{})}
	s.ctx, s.fail = context.WithCancelCause(ctx)
	s.sink = sink{instance: from, outbox: newOutbox()}
	s.running.Go(func() { failOn(s.fail, s.send()) })
	s.running.Go(func() { failOn(s.fail, s.listen()) })
	s.running.Go(s.watch)
	from.Engine().Alone(func(tx *engine.Tx) {
		s.export = tx.Export(s.ctx, s.fail, slots, caution, &s.sink)
		failOn(s.fail, s.sink.libraries(from.Libraries()))
	})
	return s
}

func failOn(fail context.CancelCauseFunc, err error) {
	if err != nil {
		fail(err)
	}
}

// CatchUp sends every key, and returns once the receiver has committed all but a short tail of writes. From then on the
// slots' writers are paced so that it stays short.
func (s *Sender) CatchUp() error {
	o := s.sink.outbox
	if err := s.export.Walk(s.sink.instance.WithWorker); err != nil {
		return err
	}
	o.setWindow(writers, shortTailBytes)
	for range maxCatchUps {
		added, _ := o.offsets()
		if err := o.awaitCommitted(s.ctx, added); err != nil {
			return err
		}
		// Each writer that is let in may add a little beyond the window.
		if added, committed := o.offsets(); added-committed <= 2*shortTailBytes {
			return nil
		}
	}
	s.fail(errOutrun)
	return errOutrun
}

// Drain returns nil once the receiver has committed everything. It follows CatchUp, and the slots must be held.
func (s *Sender) Drain() error {
	s.ending.Store(true)
	s.sink.outbox.filled.Ring()
	select {
	case <-s.finished:
	case <-s.ctx.Done():
	}
	return context.Cause(s.ctx)
}

// Progress may be called from any goroutine.
func (s *Sender) Progress() Progress {
	_, committed := s.sink.outbox.offsets()
	return Progress{Keys: s.sink.keys.Load(), Bytes: committed}
}

// Close ends the transfer, wherever it is. It runs a transaction alone.
func (s *Sender) Close() {
	s.fail(errClosed)
	s.running.Wait()
	s.export.Close()
}

func (s *Sender) send() error {
	o, packet := s.sink.outbox, append(make([]byte, 0, 1+packetBytes), packetCommands)
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()
	for {
		ending := s.ending.Load() // before the outbox is found empty
		var emptied bool
		if packet, emptied = o.next(packet[:1]); len(packet) == 1 {
			if ending && emptied && s.ctx.Err() == nil {
				return wrapLink(s.stream.Send([]byte{packetEnd}))
			}
			select {
			case <-o.filled:
				continue
			case <-heartbeat.C:
			case <-s.ctx.Done():
				return nil
			}
		}
		if err := s.stream.Send(packet); err != nil {
			return wrapLink(err)
		}
	}
}

func wrapLink(err error) error {
	if err != nil {
		return fmt.Errorf("the link to the target failed: %w", err)
	}
	return nil
}

func (s *Sender) listen() error {
	for o := s.sink.outbox; ; {
		packet, err := s.stream.Receive()
		switch {
		case err != nil:
			return wrapLink(err)
		case len(packet) == 0:
		case packet[0] == packetCommitted:
			if offset, size := binary.Uvarint(packet[1:]); size > 0 && o.commit(offset) == nil {
				continue
			}
		case packet[0] == packetFailed:
			return fmt.Errorf("the target gave up: %.1024q", packet[1:])
		case packet[0] == packetFinished:
			if added, committed := o.offsets(); s.ending.Load() && added == committed {
				close(s.finished)
				return nil
			}
		}
		return errMalformed
	}
}

// watch closes the stream at the end, and ends a transfer that makes no headway, since writers may be waiting for it.
func (s *Sender) watch() {
	defer s.stream.Close()
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for last, since := int64(0), time.Now(); ; {
		select {
		case <-s.ctx.Done():
			return
		case <-tick.C:
		}
		if added, committed := s.sink.outbox.offsets(); committed != last || committed == added {
			last, since = committed, time.Now()
		} else if time.Since(since) > stallPatience {
			s.fail(errStalled)
		}
	}
}
