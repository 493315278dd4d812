package transfer

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
)

// sink turns what an engine.Export gives it into commands in the outbox.
type sink struct {
	instance *command.Instance
	outbox   *outbox
	keys     atomic.Int64
	batches  sync.Pool
}

var _ engine.ExportSink = (*sink)(nil)

func (s *sink) newBatch() *batch {
	if b, ok := s.batches.Get().(*batch); ok {
		return b
	}
	return new(batch)
}

func (s *sink) post(b *batch, from origin) error {
	defer s.batches.Put(b)
	return b.post(s.outbox, from)
}

// libraries sends the functions, since the slots' clients will call them on the receiver.
func (s *sink) libraries(sources []string) error {
	b := s.newBatch()
	for _, source := range sources {
		b.command("FUNCTION", []byte("LOAD"), 1)
		b.BulkString(source)
	}
	return s.post(b, walk)
}

func (s *sink) Save(items []engine.Item, forWriter bool) error {
	b, from := s.newBatch(), walk
	if b.rebuild(items); forWriter {
		from = writers
	}
	s.keys.Add(int64(len(items)))
	return s.post(b, from)
}

func (s *sink) SaveLarge(ctx context.Context, item engine.Item) error {
	l := large{Item: item, ctx: ctx, outbox: s.outbox}
	defer s.keys.Add(1)
	return l.send()
}

func (s *sink) Effects(frame []byte, kept bool, wanted func(key []byte) bool) error {
	b := s.newBatch()
	for len(frame) > 0 {
		_, args, rest, err := engine.NextCommand(frame, b.args[:0])
		if err != nil {
			return err
		}
		b.uses = s.instance.AppendKeyUses(b.uses[:0], args)
		switch countWanted(args, b.uses, wanted) {
		case 0:
		case len(b.uses):
			b.forward(args, kept)
		default:
			return fmt.Errorf("%s was run on keys of several slots, of which only some are moving", args[0])
		}
		clear(args)
		frame, b.args = rest, args
	}
	return s.post(b, writers)
}

func countWanted(args [][]byte, uses []spec.KeyUse, wanted func(key []byte) bool) (n int) {
	for _, use := range uses {
		if wanted(args[use.Index]) {
			n++
		}
	}
	return n
}

func (s *sink) Paced() bool { return s.outbox.paced.Load() }

func (s *sink) AwaitRoom(ctx context.Context, forWriter bool) {
	from := walk
	if forWriter {
		from = writers
	}
	_ = s.outbox.awaitRoom(ctx, from) // the caller looks at ctx
}
