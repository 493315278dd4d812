package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/glob"
	"github.com/sorreldb/sorrel/internal/keyspace"
)

const (
	maxPatternBytes = 1 << 10
	// stepKeys is about how many keys a job holds the locks for at a time.
	stepKeys = 128
	// A job works for shift and then rests as long, as the janitor does.
	shift = time.Millisecond
)

// walk is what only a job's own goroutine uses.
type walk struct {
	*Job
	found []byte // the step's names, one after another
	ends  []int
	names [][]byte
}

func (w *walk) followUser() error {
	return w.Actor.FollowUser([][]byte{[]byte("scan"), []byte("0")}, w.Task.request(nil))
}

func (w *walk) steps(ctx context.Context) error {
	err := w.read(ctx, nil, func(tx *engine.Tx) error {
		total, err := tx.Count()
		w.update(func(p *progress) { p.total = int64(total) })
		return err
	})
	for cursor, rested := uint64(0), time.Now(); err == nil; {
		if cursor, err = w.step(ctx, cursor); cursor == 0 {
			break
		}
		if time.Since(rested) >= shift {
			time.Sleep(shift)
			rested = time.Now()
		}
	}
	return err
}

func (w *walk) step(ctx context.Context, cursor uint64) (next uint64, err error) {
	err = w.read(ctx, nil, func(tx *engine.Tx) (err error) {
		w.found, w.ends = w.found[:0], w.ends[:0]
		next, err = tx.Scan(cursor, stepKeys, nil, func(name []byte, _ keyspace.Kind) error {
			w.found = append(w.found, name...)
			w.ends = append(w.ends, len(w.found))
			return nil
		})
		return err
	})
	if err == nil {
		err = w.followUser()
	}
	if err != nil {
		return 0, err
	}
	denied := w.choose()
	if len(w.names) > 0 {
		if err := w.Task.visit(ctx, w, w.names); err != nil {
			return 0, err
		}
	}
	w.update(func(p *progress) {
		p.scanned, p.matched, p.denied = p.scanned+int64(len(w.ends)), p.matched+int64(len(w.names)), p.denied+denied
	})
	return next, nil
}

// choose sets names to those of the step that match and are allowed. It holds no lock, since matching can be slow.
func (w *walk) choose() (denied int64) {
	w.names = w.names[:0]
	request, start, everything := w.Task.request(nil), 0, string(w.Pattern) == "*"
	for _, end := range w.ends {
		name := w.found[start:end:end]
		if start = end; !everything && !glob.Match(w.Pattern, name) {
			continue
		}
		if request[len(request)-1] = name; w.Actor.MayRun(request) {
			w.names = append(w.names, name)
		} else {
			denied++
		}
	}
	return denied
}

// read runs a transaction that changes nothing, again and again until it is not abandoned.
func (w *walk) read(ctx context.Context, keys []engine.Key, work func(*engine.Tx) error) error {
	for mode := engine.Short; ctx.Err() == nil; time.Sleep(shift) { // a stuck gate is not waited for
		release, admitted := w.Engine.AdmitUnlessStuck(mode)
		if !admitted {
			continue
		}
		var err error
		w.Actor.WithWorker(func(worker *engine.Worker) { err = w.attempt(worker, mode, keys, work) })
		release()
		retry, again := errors.AsType[*engine.Retry](err)
		if !again {
			return err
		}
		retry.Wait()
		mode = max(mode, retry.Mode)
	}
	return ctx.Err()
}

func (w *walk) attempt(worker *engine.Worker, mode engine.Mode, keys []engine.Key, work func(*engine.Tx) error) error {
	defer worker.Leave()
	tx, retry := worker.Begin(mode, w.DB, keys)
	if retry != nil {
		return retry
	}
	defer tx.Abandon()
	if err := w.Actor.LoadingError(); err != nil {
		return err
	}
	tx.KeepExpired = true
	defer func() { w.await(tx.Position()) }()
	return work(tx)
}

// await makes whoever asks about the job wait until a position is durable.
func (w *walk) await(position int64) {
	w.update(func(p *progress) { p.position = max(p.position, position) })
}
