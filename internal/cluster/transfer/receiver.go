package transfer

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/bell"
	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/slot"
)

// partingPatience is how long a receiver that has failed waits for the sender to hear why, and hang up.
const partingPatience = 10 * time.Second

var errServed = errors.New("the target already serves some of the slots")

type receiver struct {
	ctx      context.Context
	fail     context.CancelCauseFunc
	stream   Stream
	engine   *engine.Engine
	importer *command.Importer
	inbox    inbox

	// These count bytes of commands. Those of a command that has come in part count as applied.
	applied, committed atomic.Int64
	ended              atomic.Bool
	toCommit, toReport bell.Bell
}

// Receive is the target's side of a transfer, into slots that are hidden and empty. It returns nil once the sender has
// drained and all is committed. Whatever it returns, it has closed the stream, and writes no more.
func Receive(ctx context.Context, to *command.Instance, slots slot.Set, stream Stream) error {
	defer stream.Close()
	r := &receiver{stream: stream, engine: to.Engine(), inbox: inbox{filled: bell.New()}, toCommit: bell.New(), toReport: bell.New()}
	r.ctx, r.fail = context.WithCancelCause(ctx)
	defer r.fail(nil)
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	defer context.AfterFunc(r.ctx, func() { time.AfterFunc(partingPatience, func() { _ = stream.Close() }) })()
	r.importer = to.NewImporter(r.ctx, slots)
	defer r.importer.Close()
	if !to.ServedSlots().Intersect(slots).Empty() {
		r.fail(errServed)
	}
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(r.read)
	running.Go(func() { failOn(r.fail, r.run()) })
	running.Go(func() { failOn(r.fail, r.commit()) })
	if err := r.report(); err != nil {
		r.fail(err)
		err = context.Cause(r.ctx)
		_ = stream.Send(append([]byte{packetFailed}, err.Error()...)) // the link may be what has failed
		return err
	}
	return nil
}

// read goes on after a failure, or the connection's reset could overtake the reason.
func (r *receiver) read() {
	for last := false; !last; {
		packet, err := r.stream.Receive()
		if err != nil {
			r.fail(fmt.Errorf("the link to the source failed: %w", err))
			return
		}
		if last, err = r.inbox.add(packet); err != nil {
			r.fail(err)
		}
	}
}

func (r *receiver) run() (err error) {
	var data, partial []byte
	for ended := false; !ended; {
		select {
		case <-r.inbox.filled:
		case <-r.ctx.Done():
			return nil
		}
		data, ended = r.inbox.take(data)
		// A packet's worth at a time, so that each is committed while the next is run.
		for more := range slices.Chunk(data, packetBytes) {
			if partial, err = r.apply(partial, more); err != nil {
				return err
			}
		}
	}
	if len(partial) > 0 {
		return errMalformed
	}
	r.ended.Store(true)
	r.toCommit.Ring()
	return nil
}

// apply runs the commands that more completes, and returns the start of the next.
func (r *receiver) apply(partial, more []byte) ([]byte, error) {
	// A large command is held here, in the journal and in the data.
	if len(partial) > packetBytes && 2*len(partial) > r.engine.Headroom() {
		return nil, engine.ErrFull
	}
	input := append(partial, more...)
	done, err := r.importer.Apply(input)
	if err != nil {
		return nil, err
	}
	r.applied.Add(int64(len(more)))
	r.toCommit.Ring()
	switch {
	case done == 0:
		return input, nil
	case cap(input) > 4*packetBytes:
		return append([]byte(nil), input[done:]...), nil
	}
	return append(input[:0], input[done:]...), nil
}

func (r *receiver) commit() error {
	for ended := false; !ended; r.toReport.Ring() {
		select {
		case <-r.toCommit:
		case <-r.ctx.Done():
			return nil
		}
		ended = r.ended.Load()
		if applied := r.applied.Load(); applied > r.committed.Load() {
			if err := r.importer.AwaitCommitted(); err != nil {
				return err
			}
			r.committed.Store(applied)
		}
	}
	return nil
}

func (r *receiver) report() error {
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()
	for {
		select {
		case <-r.toReport:
		case <-heartbeat.C:
		case <-r.ctx.Done():
			return r.ctx.Err()
		}
		ended, committed := r.ended.Load(), r.committed.Load()
		err := r.stream.Send(binary.AppendUvarint([]byte{packetCommitted}, uint64(committed)))
		if err != nil {
			return err
		}
		if ended && committed == r.applied.Load() {
			return r.stream.Send([]byte{packetFinished})
		}
	}
}
