package importer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"sync"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/value"
)

// copy replaces the part's keys with those of a full copy, which is as of a place.
func (p *part) copy(ctx context.Context, up link, out *outbox, at place) error {
	p.stage.Store(Copying)
	for _, l := range out.lanes {
		l.ahead = 0
		l.drop(p.slots)
	}
	attempt, round := rand.Text(), 0
	unfinished := func(*lane) string { return fmt.Sprint("copying ", attempt, " ", round) }
	err := p.readCopy(ctx, up, func(k *copiedKey) error {
		l := out.laneOf[slot.Of(k.Key)]
		if l == nil {
			return nil
		}
		k.addTo(&l.frame)
		if err := out.target.checkRoom(&l.frame, k.Key); err != nil || !out.full() {
			return err
		}
		round++
		return out.send(ctx, unfinished, nil)
	})
	if err != nil {
		return err
	}
	// Only now has the checksum vouched for the keys.
	return out.send(ctx, func(*lane) string { return at.String() }, nil)
}

// copiedKey is valid until the next is read.
type copiedKey struct {
	*rdb.Record
	env     *value.Env
	encoder rdb.Encoder
	payload []byte
}

// addTo adds the command that makes the key.
func (k *copiedKey) addTo(f *engine.Frame) {
	expires := k.ExpireAt != keyspace.NoExpiry
	if k.Kind == keyspace.String && k.IdleSeconds == 0 {
		if f.Command(0, "SET").Arg(k.Key).Arg(k.Body); expires {
			f.Word("PXAT").Int(k.ExpireAt)
		}
		return
	}
	length, fill := k.encoder.Payload(k.env, k.Value)
	if length > cap(k.payload) || cap(k.payload) > batchBytes {
		k.payload = make([]byte, 0, length)
	}
	k.payload = k.payload[:0]
	fill(func(piece []byte) { k.payload = append(k.payload, piece...) })
	if f.Command(0, "RESTORE").Arg(k.Key); expires {
		f.Int(k.ExpireAt).Arg(k.payload).Word("ABSTTL")
	} else {
		f.Int(0).Arg(k.payload)
	}
	if k.IdleSeconds > 0 {
		f.Word("IDLETIME").Int(int64(k.IdleSeconds))
	}
}

// readCopy passes on the keys of a full copy as they arrive, so that it is never held, in memory or in a file.
func (p *part) readCopy(ctx context.Context, up link, take func(*copiedKey) error) (err error) {
	heap, err := mem.NewHeap()
	if err != nil {
		return hopeless{err}
	}
	defer heap.Close()
	defer up.KeepAlive(ctx)()
	file, arriving := io.Pipe()
	var receiving sync.WaitGroup
	var broken error
	receiving.Go(func() {
		broken = up.Receive(arriving, func(int64) {})
		arriving.CloseWithError(broken)
	})
	err = p.readKeys(file, &value.Env{Cache: heap.NewCache(), Seed: maphash.MakeSeed()}, take)
	if err == nil {
		_, err = io.Copy(io.Discard, file) // up to the mark that ends it
	}
	if file.Close(); err != nil {
		up.close()
	}
	receiving.Wait()
	// Valkey will not be importing slots for ever.
	if bad, is := errors.AsType[*rdb.Error](err); is && !errors.Is(bad, rdb.ErrTruncated) && !errors.Is(bad, rdb.ErrImporting) && !errors.Is(bad, broken) {
		return hopelessf("reading its full copy: %w", err)
	}
	return err
}

func (p *part) readKeys(file io.Reader, env *value.Env, take func(*copiedKey) error) error {
	defaults, err := config.Load(nil, nil)
	if err != nil {
		return hopeless{err}
	}
	r, key := rdb.NewReader(env, rdb.LimitsOf(defaults.Current())), &copiedKey{env: env}
	p.keys.Store(0)
	p.total.Store(0)
	const unknownSize = math.MaxInt64 / 2
	if _, err := r.Start(file, unknownSize); err != nil {
		return &rdb.Error{Err: err}
	}
	for {
		rec, err := r.Next()
		switch {
		case err == io.EOF: //nolint:errorlint // never wrapped
			return nil
		case err != nil:
			return err
		case rec.Type == rdb.SizeRecord:
			p.total.Add(int64(rec.Keys))
		case rec.Type == rdb.ModuleRecord:
			p.notices.once(string(rec.Key), "The source has data of the module type %s outside any key, which is left out.", rec.Key)
		case rec.Type == rdb.KeyRecord && rec.DB != 0:
			return hopelessf("key %.200q is in database %d, and a Sorrel cluster has only database 0", rec.Key, rec.DB)
		case rec.Type == rdb.KeyRecord:
			key.Record = rec
			err := take(key)
			if rec.Free(env); err != nil {
				return err
			}
			p.keys.Add(1)
		}
	}
}
