package persist

import (
	"cmp"
	"fmt"

	"github.com/sorreldb/sorrel/internal/journal"
)

// Small frames are replayed in batches, so that their cache misses overlap.
const (
	replayBatchFrames = 64
	replayBatchBytes  = 64 << 10
)

// replay runs the journal. failed is told of a frame that cannot be run, and returns nil to go on.
func (s *Store) replay(m manifest, failed func(error) error) (journal.Reading, error) {
	b := replayBatch{store: s, replayer: s.Host.NewReplayer(), failed: failed, data: make([]byte, 0, replayBatchBytes)}
	defer b.replayer.Pause()
	reading, err := journal.Read(s.dir.files, s.dir.path, m.journal, m.position, b.add)
	return reading, cmp.Or(b.run(), err)
}

type replayBatch struct {
	store    *Store
	replayer Replayer
	failed   func(error) error
	frames   [][]byte
	data     []byte // holds them
}

func (b *replayBatch) add(frame []byte, _ int64) error {
	if len(frame) == 0 {
		return nil
	}
	if len(frame) > cap(b.data)-len(b.data) { // it is not copied, and so must run before it is gone
		b.frames = append(b.frames, frame)
		return b.run()
	}
	b.data = append(b.data, frame...)
	if b.frames = append(b.frames, b.data[len(b.data)-len(frame):]); len(b.frames) == replayBatchFrames {
		return b.run()
	}
	return nil
}

func (b *replayBatch) run() error {
	frames, bytes := b.frames, 0
	b.frames, b.data = b.frames[:0], b.data[:0]
	if b.store.ctx.Err() != nil {
		return errStopped
	}
	b.replayer.Expect(frames)
	for _, frame := range frames {
		if err := b.replayer.Frame(frame); err != nil {
			if err = b.failed(fmt.Errorf("cannot replay a write of the journal: %w", err)); err != nil {
				return err
			}
		}
		bytes += 1 + len(frame)
	}
	b.store.progress.done.Add(int64(bytes))
	return nil
}
