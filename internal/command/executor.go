package command

import (
	"errors"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	// MaxLoopRequestBytes is the size of the largest request that a loop may parse. Pass others to RunOffLoop.
	MaxLoopRequestBytes = engine.ShortBytes
	maxLoopArgs         = engine.ShortElements / 2

	// batchCalls is how many commands have their cache misses overlapped.
	batchCalls = engine.PrefetchKeys
)

// ErrHangUp ends a command after which the connection is to be closed, once its replies are sent.
var ErrHangUp = errors.New("the connection is to be closed")

// Executor runs batches of commands: queue some, Start, Run each in order, Finish.
// One goroutine may use it at a time.
type Executor struct {
	instance *Instance
	worker   *engine.Worker

	calls []Call
	// The calls' Args and Keys are slices of these.
	args [][]byte
	keys []engine.Key
	uses []spec.KeyUse

	meter meter
}

// Full reports whether the batch should be run before more is queued.
func (x *Executor) Full() bool {
	return len(x.calls) >= batchCalls || len(x.keys) >= engine.PrefetchKeys
}

// QueueArray queues the request at the start of input if it is a whole, ordinary one, and returns its size.
// Otherwise it returns 0. The input must stay unchanged until Finish.
func (x *Executor) QueueArray(client *Client, reply *resp.Writer, input []byte) int {
	args, size := resp.Split(input[:min(len(input), MaxLoopRequestBytes)], x.args)
	if size > 0 {
		x.queue(client, reply, args, false)
	}
	return size
}

// Queue queues a request that a resp.Framer has measured.
func (x *Executor) Queue(client *Client, reply *resp.Writer, request []byte) error {
	args, err := resp.Parse(request, x.args)
	if err == nil {
		x.queue(client, reply, args, false)
	}
	return err
}

// queue adds a call whose arguments are what args has beyond x.args.
func (x *Executor) queue(client *Client, reply *resp.Writer, args [][]byte, offLoop bool) {
	x.calls = x.calls[:len(x.calls)+1]
	c := &x.calls[len(x.calls)-1]
	c.Args, c.Reply, c.Client, c.command, c.offLoop = args[len(x.args):], reply, client, nil, offLoop
	x.args = args
	if len(c.Args) == 0 {
		return
	}
	c.command = x.instance.table.find(c.Args)
	if c.command == nil || !c.command.needsTx || len(c.Args) > maxLoopArgs && !offLoop {
		return
	}
	first := len(x.keys)
	x.findKeys(c.command, client.DB, c.Args)
	c.Keys = x.keys[first:]
	if c.command.onCollection {
		x.expectElement(c, first)
	}
}

func (x *Executor) findKeys(command *Command, db int, args [][]byte) {
	if run := command.keyRun; run != nil {
		last := min(run.Index+run.Last, len(args)-1)
		if run.Last < 0 {
			last = len(args) + run.Last
		}
		for i := run.Index; i <= last; i += run.Step {
			x.worker.Prepare(x.addKey(), db, args[i], run.Flags&spec.RO == 0)
		}
		return
	}
	x.uses = command.AppendKeyUses(x.uses[:0], args)
	for _, use := range x.uses {
		x.worker.Prepare(x.addKey(), db, args[use.Index], use.Flags&spec.RO == 0)
	}
}

func (x *Executor) addKey() *engine.Key {
	if len(x.keys) == cap(x.keys) {
		x.keys = slices.Grow(x.keys, 1)
	}
	x.keys = x.keys[:len(x.keys)+1]
	return &x.keys[len(x.keys)-1]
}

func (x *Executor) expectElement(c *Call, firstKey int) {
	var name []byte
	if at := c.command.Element; at != 0 && len(c.Args) > 2 {
		if at < 0 {
			at += len(c.Args)
		}
		name = c.Args[min(at, len(c.Args)-1)]
	}
	for i := range c.Keys {
		x.worker.ExpectElement(firstKey+i, name)
	}
}

// Start readies the queued calls to run.
func (x *Executor) Start() {
	x.worker.Prefetch(x.keys)
	x.meter.start(x.instance.config.Current().SlowlogLogSlowerThan)
}

// Run runs the i-th call. It returns nil once the call has its reply, and otherwise:
//
//   - an *engine.Retry, if the request must be passed to RunOffLoop
//   - a *Blocked, if the reply will come later
//   - ErrHangUp
//
// After any of these, the client's later calls in the batch must be skipped.
func (x *Executor) Run(i int) error {
	c := &x.calls[i]
	if len(c.Args) > maxLoopArgs {
		return &engine.Retry{Mode: engine.Long}
	}
	return x.run(c, engine.Short)
}

func (x *Executor) run(c *Call, mode engine.Mode) error {
	command := c.command
	if command == nil || !command.AcceptsCount(len(c.Args)) {
		return x.reject(c)
	}
	x.meter.before(c)
	if c.Tx = nil; command.needsTx {
		var retry *engine.Retry
		if c.Tx, retry = x.worker.Begin(mode, c.Client.DB, c.Keys); retry != nil {
			return retry
		}
	}
	c.Client.lastCommand, c.Reply.RESP3 = command, c.Client.RESP3
	start := c.Reply.Mark()
	err := command.Run(c)
	if err != nil {
		if retry, ok := err.(*engine.Retry); ok { //nolint:errorlint // never wrapped
			if c.Reply.Rewind(start); c.Tx != nil {
				c.Tx.Abandon()
			}
			return retry
		}
		err = x.conclude(c, start, err)
	}
	if c.Tx != nil {
		c.Tx.Commit(c.Args)
	}
	c.Client.commands++
	x.meter.after(c)
	return err
}

// conclude turns a handler's error into its reply, unless it is one that Run returns.
func (x *Executor) conclude(c *Call, start resp.Mark, err error) error {
	if _, blocked := errors.AsType[*Blocked](err); blocked || errors.Is(err, ErrHangUp) {
		return err
	}
	c.Reply.Rewind(start)
	x.instance.ReplyError(c.Reply, err)
	x.meter.countFailure(c.command)
	return nil
}

// reject answers a call that cannot reach a handler.
func (x *Executor) reject(c *Call) error {
	switch c.Client.lastCommand = c.command; {
	case len(c.Args) == 0:
	case c.command != nil:
		x.instance.ReplyError(c.Reply, errArity(c.command.Name))
		x.meter.countRejection(c.command)
	case is(c.Args[0], "post") || is(c.Args[0], "host:"):
		// A web page can make a browser send HTTP here, with commands in the body.
		x.instance.logger.Warn("Closed a connection that sent HTTP", "addr", c.Client.Addr)
		c.Reply.Rewind(0)
		return ErrHangUp
	default:
		x.instance.ReplyError(c.Reply, x.instance.table.errUnknown(c.Args))
	}
	return nil
}

// Finish ends a batch. The executor then holds no lock.
func (x *Executor) Finish() {
	x.worker.Leave()
	x.meter.finish()
	if cap(x.args) > 4*maxLoopArgs {
		x.args, x.keys, x.uses = nil, nil, nil
		clear(x.calls[:cap(x.calls)])
	}
	x.calls, x.args, x.keys = x.calls[:0], x.args[:0], x.keys[:0]
}

// RunOffLoop runs one whole request, waiting as long as that takes. retry is what Run returned for it, or nil
// if it was too large to try. It returns what Run does, but never a Retry; or a resp.ProtocolError.
func (in *Instance) RunOffLoop(client *Client, reply *resp.Writer, request []byte, retry *engine.Retry) error {
	if retry == nil {
		retry = &engine.Retry{Mode: engine.Long}
	}
	for need := *retry; ; {
		retry.Wait()
		need.Mode, need.WriteAll = max(need.Mode, retry.Mode), need.WriteAll || retry.WriteAll
		release := in.engine.Admit(need.Mode)
		x := in.Borrow()
		err := x.attempt(client, reply, request, need)
		in.Return(x)
		release()
		var again bool
		if retry, again = errors.AsType[*engine.Retry](err); !again {
			return err
		}
	}
}

func (x *Executor) attempt(client *Client, reply *resp.Writer, request []byte, need engine.Retry) error {
	args, err := resp.Parse(request, x.args)
	if err != nil {
		return err
	}
	x.queue(client, reply, args, true)
	for i := range x.keys {
		x.keys[i].Write = x.keys[i].Write || need.WriteAll
	}
	x.Start()
	defer x.Finish()
	return x.run(&x.calls[0], need.Mode)
}
