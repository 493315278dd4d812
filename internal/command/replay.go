package command

import (
	"fmt"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/resp"
)

// replayStretch is how many commands a Replayer runs before it lets others, such as INFO, through the gate.
const replayStretch = 4096

// Replayer runs commands that have been run before, as recovery does. Nothing expires during them, and they count in
// no statistics. It keeps the gate closed between calls, until Pause.
type Replayer struct {
	// Live has blocked clients served. It is for a server that is Following, where they only read.
	Live bool

	instance    *Instance
	call        Call
	reply       resp.Writer
	args, names [][]byte
	run         int
	release     func() // nil while paused
}

// NewReplayer returns a Replayer, for one goroutine.
func (in *Instance) NewReplayer() *Replayer {
	client := in.newInnerClient(Peer{})
	r := &Replayer{instance: in, call: Call{Client: client, offLoop: true}}
	r.call.init(in, nil)
	return r
}

// Expect says which frames come next, so that their keys can be prefetched. A first argument is nearly always one.
func (r *Replayer) Expect(frames [][]byte) {
	if r.release == nil {
		return
	}
	db, names := r.call.Client.DB, r.names[:0]
	for _, frame := range frames {
		if in, args, _, err := engine.NextCommand(frame, r.args[:0]); err == nil && in == db && len(args) > 1 {
			names = append(names, args[1])
		}
	}
	r.call.Tx.Warm(db, names)
	r.names = names
}

// Frame runs the commands of a journal frame, up to the first that fails.
func (r *Replayer) Frame(frame []byte) error {
	for len(frame) > 0 {
		db, args, rest, err := engine.NextCommand(frame, r.args[:0])
		if err != nil {
			return err
		}
		if err := r.apply(db, args); err != nil {
			return err
		}
		frame, r.args = rest, args
	}
	r.pauseIfDue()
	return nil
}

// Command runs one command in a database.
func (r *Replayer) Command(db int, args [][]byte) error {
	defer r.pauseIfDue()
	return r.apply(db, args)
}

// Libraries loads function libraries from their sources.
func (r *Replayer) Libraries(sources ...string) error {
	for _, source := range sources {
		if err := r.Command(0, [][]byte{[]byte("function"), []byte("load"), []byte(source)}); err != nil {
			return err
		}
	}
	return nil
}

// Empty removes every key and library, and any import, unnoticed by blocked clients, and pauses.
func (r *Replayer) Empty() {
	r.Pause()
	r.instance.engine.Alone(func(tx *engine.Tx) {
		tx.Replay()
		tx.FlushAll()
		r.instance.setImportState(importState{})
	})
	if len(r.instance.Libraries()) > 0 {
		defer r.Pause()
		_ = r.Command(0, [][]byte{[]byte("function"), []byte("flush")}) // it cannot fail
	}
}

func (r *Replayer) apply(db int, args [][]byte) error {
	in, c := r.instance, &r.call
	command := in.declared.find(args)
	switch {
	case command == nil:
		return in.declared.errUnknown(args)
	case !command.AcceptsCount(len(args)):
		return handler.ErrArity(command.Name)
	case command.Unqueued:
		return errNotInTransaction
	case db >= in.engine.Databases():
		return fmt.Errorf("%s is in database %d, but the databases setting is %d", command.Name, db, in.engine.Databases())
	}
	if r.release == nil {
		r.release = in.engine.Admit(engine.Alone)
		c.executor = in.Borrow()
		c.Tx, _ = c.executor.worker.Begin(engine.Alone, db, nil)
		if c.Tx.Replay(); r.Live {
			c.Tx.Follow()
		}
	}
	c.Client.DB, r.run = db, r.run+1
	r.reply.Rewind(0)
	if err := c.runNested(command, args, c.nestedKeys(command, args), &r.reply); err != nil {
		return fmt.Errorf("%s %w: %w", command.Name, persist.ErrReplied, err)
	}
	return nil
}

func (r *Replayer) pauseIfDue() {
	if r.run >= replayStretch {
		r.Pause()
	}
}

// Pause opens the gate. Call it before waiting for long, and at the end.
func (r *Replayer) Pause() {
	if r.release == nil {
		return
	}
	r.call.Tx.Commit(nil)
	r.call.executor.Finish()
	r.call.executor.forgetRequests()
	r.instance.Return(r.call.executor)
	r.release()
	r.release, r.run = nil, 0
}
