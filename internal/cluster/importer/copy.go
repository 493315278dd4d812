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
	return out.replace(ctx, at.String(), func(take func(*copiedKey) error) error { return p.readCopy(ctx, up, take) })
}

// replace leaves the lanes with just the keys that read passes on, and with a mark once it has succeeded.
func (o *outbox) replace(ctx context.Context, mark string, read func(take func(*copiedKey) error) error) error {
	for _, l := range o.lanes {
		l.ahead = 0
		l.drop(l.slots)
	}
	attempt, round := rand.Text(), 0
	unfinished := func(*lane) string { return fmt.Sprint("copying ", attempt, " ", round) }
	err := read(func(k *copiedKey) error {
		l := o.laneOf[slot.Of(k.Key)]
		if l == nil {
			return nil
		}
		k.addTo(&l.frame)
		if err := o.target.checkRoom(&l.frame, k.Key); err != nil || !o.full() {
			return err
		}
		round++
		return o.send(ctx, unfinished, nil)
	})
	if err != nil {
		return err
	}
	// Only now has the checksum vouched for the keys.
	return o.send(ctx, func(*lane) string { return mark }, nil)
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
	defer up.KeepAlive(ctx)()
	file, arriving := io.Pipe()
	var receiving sync.WaitGroup
	var broken error
	receiving.Go(func() {
		broken = up.Receive(arriving, func(int64) {})
		arriving.CloseWithError(broken)
	})
	p.keys.Store(0)
	p.total.Store(0)
	const unknownSize = math.MaxInt64 / 2
	err = p.readKeys(file, unknownSize, func(k *copiedKey) error {
		p.keys.Add(1)
		return take(k)
	}, func(rec *rdb.Record) {
		if rec.Type == rdb.SizeRecord {
			p.total.Add(int64(rec.Keys))
		}
	})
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

// readKeys passes on an RDB file's keys, and notes its other records.
func (im *importer) readKeys(file io.Reader, size int64, take func(*copiedKey) error, note func(*rdb.Record)) error {
	heap, err := mem.NewHeap()
	if err != nil {
		return hopeless{err}
	}
	defer heap.Close()
	env := &value.Env{Cache: heap.NewCache(), Seed: maphash.MakeSeed()}
	defaults, err := config.Load(nil, nil)
	if err != nil {
		return hopeless{err}
	}
	r, key := rdb.NewReader(env, rdb.LimitsOf(defaults.Current())), &copiedKey{env: env}
	if _, err := r.Start(file, size); err != nil {
		return &rdb.Error{Err: err}
	}
	for {
		rec, err := r.Next()
		switch {
		case err == io.EOF: //nolint:errorlint // never wrapped
			return nil
		case err != nil:
			return err
		case rec.Type == rdb.ModuleRecord:
			im.notices.once(string(rec.Key), "The source has data of the module type %s outside any key, which is left out.", rec.Key)
		case rec.Type == rdb.KeyRecord && rec.DB != 0:
			return hopelessf("key %.200q is in database %d, and a Sorrel cluster has only database 0", rec.Key, rec.DB)
		case rec.Type == rdb.KeyRecord:
			key.Record = rec
			err := take(key)
			if rec.Free(env); err != nil {
				return err
			}
		default:
			note(rec)
		}
	}
}
