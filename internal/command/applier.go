package command

import (
	"errors"
	"fmt"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/replica"
	"github.com/sorreldb/sorrel/internal/resp"
)

// refusedWritePause is how long a primary's write waits before it is offered again to a journal that has refused it.
const refusedWritePause = 100 * time.Millisecond

// applier runs a primary's stream as a loop runs clients' requests: in batches, prefetched, and under the locks of their
// keys alone. Unlike a client's they meet no refusal, and find nothing expired.
type applier struct {
	instance *Instance
	source   replica.Source
	client   *Client
	reply    resp.Writer
	batch    streamBatch
	// exec stands as the caller of each command.
	exec *row
	// mode is the weakest that the next batch may start in. One that is not Short has a single unit.
	mode engine.Mode
	// release is set while the applier counts as long work.
	release func()
	// importer is nil for a primary's stream.
	importer *Importer
}

func (h replicationHost) NewApplier(source replica.Source) replica.Applier {
	in := h.Instance
	client := in.connectPrimary(Peer{Addr: source.Addr, LocalAddr: source.LocalAddr, FD: -1, Kill: source.Kill, Wake: func() {}})
	client.DB = source.DB
	return &applier{
		instance: in, source: source, client: client, exec: in.declared.find([][]byte{[]byte("exec")}),
		batch: streamBatch{table: in.declared, databases: in.engine.Databases()},
	}
}

func (a *applier) Close() { a.instance.Disconnect(a.client) }

func (a *applier) Apply(input []byte) (done int, err error) {
	for a.batch.mayBeWhole(input[done:]) && err == nil {
		var size int
		size, err = a.applyBatch(input[done:])
		if done += size; size == 0 && err == nil {
			break
		}
		if retry, ok := errors.AsType[*engine.Retry](err); ok {
			retry.Wait()
			a.mode, err = max(a.mode, retry.Mode), a.source.Context.Err()
		}
		if a.client.special&behind != 0 {
			a.client.sender.Wait()
			a.client.setSpecial(behind, false)
		}
	}
	a.client.Show(Activity{LastActive: a.instance.Uptime(), InputBytes: len(input) - done})
	return done, err
}

// applyBatch runs the units at the start of input, and returns their size. An error concerns the one after those.
func (a *applier) applyBatch(input []byte) (size int, err error) {
	defer a.instance.engine.Admit(a.mode)()
	x := a.instance.Borrow()
	defer a.instance.Return(x)
	if a.importer != nil {
		if err := x.makeRoom(); err != nil {
			x.Finish()
			return 0, err
		}
	}
	stop := a.batch.fill(x, input, a.client.DB, a.mode)
	x.Start()
	defer x.Finish()
	x.call.Client, x.call.Reply, x.call.command, x.call.offLoop = a.client, &a.reply, a.exec, true
	x.full, x.charged = false, 0
	progress, checked := replica.Progress{DB: a.client.DB}, false
	for i := range a.batch.units {
		u := &a.batch.units[i]
		if u.first < u.end {
			if err = a.begin(x, u, &checked); err != nil {
				break
			}
			err = a.run(x, u)
		}
		if a.mode = engine.Short; err != nil {
			break
		}
		size, progress.DB, progress.AckWanted = u.byteEnd, u.db, progress.AckWanted || u.ackWanted
		if a.release != nil {
			stop = nil // the rest has lost its prefetching, and is queued again
			break
		}
	}
	if a.client.DB = progress.DB; size > 0 {
		progress.Bytes, progress.Position = input[:size], a.client.Awaits
		a.source.Applied(progress)
	}
	if a.release != nil {
		a.release()
		a.release = nil
	}
	if err == nil {
		err = stop
	}
	return size, err
}

// begin starts a unit's transaction. The gate then stays out of others' reach until the end of the batch.
func (a *applier) begin(x *Executor, u *streamUnit, checked *bool) error {
	tx, retry := x.worker.Begin(a.mode, a.batch.commands[u.first].db, x.keys[u.firstKey:u.keyEnd])
	if retry != nil {
		return retry
	}
	tx.Follow()
	var err error
	if !*checked {
		err, *checked = a.source.Context.Err(), true
	}
	if err == nil && a.importer != nil {
		err = a.importer.admit(tx, a.batch.commands[u.first:u.end], x.keys[u.firstKey:u.keyEnd])
	} else if err == nil && tx.Journalled() {
		if err = tx.AdmitWrite(nil); err != nil && !engine.IsRetry(err) {
			err = engine.RetryAfter(func() { time.Sleep(refusedWritePause) })
		}
	}
	if x.call.Tx = tx; err != nil {
		tx.Abandon()
	}
	return err
}

// run runs a unit's commands, up to the first that fails, and commits.
func (a *applier) run(x *Executor, u *streamUnit) (err error) {
	c := &x.call
	for i := u.first; i < u.end && err == nil; i++ {
		q := &a.batch.commands[i]
		args, keys := x.args[q.firstArg:q.argEnd], x.keys[q.firstKey:q.keyEnd]
		if a.client.DB, a.client.lastCommand = q.db, q.command; a.importer == nil {
			x.countStreamed(a.client, q.command, args)
		}
		a.reply.Rewind(0)
		if err = c.runNested(q.command, args, keys, &a.reply); err != nil && engine.IsRetry(err) && c.Tx.Mode() == engine.Short {
			// It is too much for a shard's lock. There is no loop to leave, so it goes on here as long work.
			c.Tx, a.release = x.worker.Resume(c.Tx.Park(x.keys[u.firstKey:u.keyEnd]))
			err = c.runNested(q.command, args, keys, &a.reply)
		}
		if err == nil && q.command.Script && len(a.reply.Buf) > 0 && a.reply.Buf[0] == '-' && !c.Tx.Dirty() {
			err = errors.New(string(a.reply.Buf[1 : len(a.reply.Buf)-2]))
		}
		if err != nil && a.importer != nil && a.importer.excuses(q.command, err) {
			err = nil
		} else if err != nil {
			err = fmt.Errorf("cannot apply %s: %s", q.command.Name, err.Error()) // and so no longer a Retry
		}
	}
	c.Tx.Commit(nil)
	a.client.Awaits = max(a.client.Awaits, c.Tx.Position())
	if cap(a.reply.Buf) > engine.ShortBytes {
		a.reply.Buf = nil
	}
	return err
}

// countStreamed comes before a command of a primary's stream.
func (x *Executor) countStreamed(client *Client, command *row, args [][]byte) {
	m := &x.meter
	if n := len(m.stretch); n > 0 && m.stretch[n-1].command == command {
		m.stretch[n-1].calls++
		return
	}
	x.before(command)
	m.stretch = append(m.stretch, tally{command, 1, client, 0, args})
}
