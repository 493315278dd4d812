package command

import (
	"context"
	"errors"
	"time"

	"github.com/sorreldb/sorrel/internal/acl"
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/glob"
	"github.com/sorreldb/sorrel/internal/keyspace"
)

const (
	maxJobPatternBytes = 1 << 10
	// jobStepKeys is about how many keys a job holds the locks for at a time.
	jobStepKeys = 128
	// A job works for jobSlice and then rests as long, as the janitor does.
	jobSlice = time.Millisecond
)

// walk runs a job. It does only what its user could do with SCAN and the task's command, by the rules of the moment.
type walk struct {
	*job
	instance *Instance
	// client stands for the one that started the job, and outlives it.
	client *Client
	// guard is the task's command, in the table as it is declared.
	guard *row

	found []byte // the step's names, one after another
	ends  []int
	names [][]byte
}

func (in *Instance) newWalk(j *job, peer Peer) *walk {
	client := in.newClient(0, Peer{Addr: peer.Addr, Unix: peer.Unix, FD: -1})
	client.stopListening()
	client.DB = j.db
	return &walk{job: j, instance: in, client: client, guard: in.declared.find(j.task.request(nil))}
}

// followUser takes up the user's present rules. It fails if they allow the job on no key at all.
func (w *walk) followUser() error {
	u := w.instance.user(w.user)
	if u == nil {
		return handler.Errorf("ERR User '%s' not found", w.user)
	}
	for _, args := range [][][]byte{{[]byte("scan"), []byte("0")}, w.task.request(nil)} {
		command := w.instance.declared.find(args)
		if verdict := u.Check(command.id, args); verdict.Reason == acl.DeniedCommand {
			return handler.Error("NOPERM " + denial{verdict, u, command, args}.exactly())
		}
	}
	w.client.become(u, true)
	return nil
}

func (w *walk) run(ctx context.Context) {
	err := w.steps(ctx)
	w.update(func(p *jobProgress) { p.over, p.err, p.ended = true, err, w.instance.Uptime() })
	if d, ok := w.task.(*deletion); ok && !d.dryRun {
		d.log(w)
	}
}

func (w *walk) steps(ctx context.Context) error {
	err := w.read(ctx, nil, func(tx *engine.Tx) error {
		total, err := tx.Count()
		w.update(func(p *jobProgress) { p.total = int64(total) })
		return err
	})
	for cursor, rested := uint64(0), time.Now(); err == nil; {
		if cursor, err = w.step(ctx, cursor); cursor == 0 {
			break
		}
		if time.Since(rested) >= jobSlice {
			time.Sleep(jobSlice)
			rested = time.Now()
		}
	}
	return err
}

func (w *walk) step(ctx context.Context, cursor uint64) (next uint64, err error) {
	err = w.read(ctx, nil, func(tx *engine.Tx) (err error) {
		w.found, w.ends = w.found[:0], w.ends[:0]
		next, err = tx.Scan(cursor, jobStepKeys, nil, func(name []byte, _ keyspace.Kind) error {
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
		if err := w.task.visit(ctx, w, w.names); err != nil {
			return 0, err
		}
	}
	w.update(func(p *jobProgress) {
		p.scanned, p.matched, p.denied = p.scanned+int64(len(w.ends)), p.matched+int64(len(w.names)), p.denied+denied
	})
	return next, nil
}

// choose sets names to those of the step that match and are allowed. It holds no lock, since matching can be slow.
func (w *walk) choose() (denied int64) {
	w.names = w.names[:0]
	request, start, everything := w.task.request(nil), 0, string(w.pattern) == "*"
	for _, end := range w.ends {
		name := w.found[start:end:end]
		if start = end; !everything && !glob.Match(w.pattern, name) {
			continue
		}
		if request[len(request)-1] = name; w.client.mayRun(w.guard, request) {
			w.names = append(w.names, name)
		} else {
			denied++
		}
	}
	return denied
}

// read runs a transaction that changes nothing, again and again until it is not abandoned.
func (w *walk) read(ctx context.Context, keys []engine.Key, work func(*engine.Tx) error) error {
	for mode := engine.Short; ctx.Err() == nil; time.Sleep(jobSlice) { // a stuck gate is not waited for
		release, admitted := w.instance.engine.AdmitUnlessStuck(mode)
		if !admitted {
			continue
		}
		err := w.attempt(mode, keys, work)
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

func (w *walk) attempt(mode engine.Mode, keys []engine.Key, work func(*engine.Tx) error) error {
	x := w.instance.Borrow()
	defer w.instance.Return(x)
	defer x.worker.Leave()
	tx, retry := x.worker.Begin(mode, w.db, keys)
	if retry != nil {
		return retry
	}
	defer tx.Abandon()
	if tx.KeepExpired = true; w.instance.state()&loading != 0 {
		return errLoading
	}
	defer func() { w.await(tx.Position()) }()
	return work(tx)
}

// await makes whoever asks about the job wait until a position is durable.
func (w *walk) await(position int64) {
	w.update(func(p *jobProgress) { p.position = max(p.position, position) })
}
