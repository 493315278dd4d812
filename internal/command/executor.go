package command

import (
	"slices"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/pubsub"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/stats"
)

const (
	// MaxLoopRequestBytes is the size up to which a loop may parse any request. See Takes.
	MaxLoopRequestBytes = engine.ShortBytes
	// A write that is a few long values may be larger, since they are only copied.
	maxCopiedRequestBytes = engine.ShortCopyBytes + 4<<10
	maxCopiedArgs         = 8
	maxLoopArgs           = engine.ShortElements / 2

	// A batch ends at this many requests or keys. It is what shares the cost of the clock and the gate.
	batchSize = 64
)

// Executor runs batches of requests: queue some, Start, Run them in order, Finish. Once one is queued, the
// executor must get to Finish without waiting for anything. One goroutine may use it at a time.
type Executor struct {
	instance *Instance
	worker   *engine.Worker
	index    int // in Instance.executors
	lent     atomic.Bool

	// Request i's arguments and keys run from the ends that requests[i] has to those of requests[i+1].
	requests [batchSize + 1]request
	queued   int
	// endsInScript is set if the last request will be put off, with all that its client sent after it.
	endsInScript bool
	args         [][]byte
	keys         []engine.Key
	uses         []spec.KeyUse

	between betweenTurns
	call    Call
	nested  [maxNesting]nestedCall
	mode    engine.Mode // for the transaction of the call
	routes  bool        // the server is a cluster's node
	// slots is what it served when a transaction that runs alone was admitted. A later hold waits for that to end.
	slots   *engine.Slots
	charged int
	full    bool // there was no memory when the call began; set only for one that may run scripts
	granted int  // see Grant
	script  scriptHost
	meter   meter
	hotMark hotMark
	// burst is flushed before any other command, and at the end of the batch.
	burst    pubsub.Burst
	reporter reporter
	// replyStart is where the reply to the present request starts.
	replyStart resp.Mark
	// handlerStart is after the pushes that admitting the call may have put before its reply.
	handlerStart resp.Mark
}

func (in *Instance) newExecutor(index int) *Executor {
	x := &Executor{instance: in, worker: in.engine.Worker(index), index: index, routes: in.cluster != nil}
	x.meter.instance, x.meter.stats = in, make([]stats.Calls, len(in.table.all))
	x.call.init(in, x)
	for i := range x.nested {
		x.nested[i].init(in, x)
	}
	return x
}

// request has no pointers, so that filling one in needs no write barriers.
type request struct {
	command        int32 // an id, or noCommand
	argEnd, keyEnd int32
	bytes          int32
}

const noCommand = -1

// Queued returns the number of requests in the batch.
func (x *Executor) Queued() int { return x.queued }

// Full reports whether the batch must be run before more is queued.
func (x *Executor) Full() bool {
	return x.queued >= batchSize || len(x.keys) >= batchSize || x.endsInScript
}

// Bytes returns the size of the requests from first up to end.
func (x *Executor) Bytes(first, end int) (n int) {
	for _, r := range x.requests[first+1 : end+1] {
		n += int(r.bytes)
	}
	return n
}

// QueueArrays queues the whole, ordinary requests at the start of input until the batch is full, and returns
// their size. The input must stay unchanged until Finish.
func (x *Executor) QueueArrays(client *Client, input []byte) (size int) {
	for input = input[:min(len(input), MaxLoopRequestBytes)]; size < len(input) && !x.Full(); {
		args, n := resp.Split(input[size:], x.args)
		if n == 0 {
			break
		}
		x.queue(client.DB, args, n, maxLoopArgs)
		size += n
	}
	return size
}

// Takes reports whether a request that a resp.Framer has measured may be queued. Pass others to RunOffLoop.
func (x *Executor) Takes(request []byte) bool {
	if len(request) <= MaxLoopRequestBytes {
		return true
	}
	if len(request) > maxCopiedRequestBytes || resp.CountOf(request) > maxCopiedArgs {
		return false
	}
	args, _ := resp.Split(request, x.args)
	command := x.instance.table.find(args[len(x.args):])
	return command != nil && command.Flags&spec.DenyOOM != 0 && (command.Group == spec.String || command.onCollection)
}

// Queue queues a request that a resp.Framer has measured.
func (x *Executor) Queue(client *Client, request []byte) error {
	args, err := resp.Parse(request, x.args)
	if err == nil {
		x.queue(client.DB, args, len(request), maxLoopArgs)
	}
	return err
}

// queue adds a request whose arguments are what all has beyond x.args. If there are more than maxArgs, it is
// left for RunOffLoop to find the keys.
func (x *Executor) queue(db int, all [][]byte, bytes, maxArgs int) {
	args, id := all[len(x.args):], noCommand
	x.args = all
	if command := x.instance.table.find(args); command != nil {
		if id = command.id; command.needsTx && len(args) <= maxArgs {
			x.findKeys(command, db, args)
			x.endsInScript = command.Script && x.between.takeTurn == nil
		}
	}
	x.queued++
	r := &x.requests[x.queued]
	r.command, r.argEnd, r.keyEnd, r.bytes = int32(id), int32(len(all)), int32(len(x.keys)), int32(bytes)
}

func (x *Executor) findKeys(command *row, db int, args [][]byte) {
	first := len(x.keys)
	if run := command.keyRun; run != nil && run.Last == 0 && run.Index < len(args) {
		x.worker.Prepare(x.addKey(), db, args[run.Index], run.Flags&spec.RO == 0)
	} else if run != nil {
		last := min(run.Index+run.Last, len(args)-1)
		if run.Last < 0 {
			last = len(args) + run.Last
		}
		for i := run.Index; i <= last; i += run.Step {
			x.worker.Prepare(x.addKey(), db, args[i], run.Flags&spec.RO == 0)
		}
	} else {
		x.uses = command.AppendKeyUses(x.uses[:0], args)
		for _, use := range x.uses {
			x.worker.Prepare(x.addKey(), db, args[use.Index], command.writes(use))
		}
	}
	if command.onCollection {
		x.expectElement(command, args, first)
	} else if command.Offset != nil && len(args) > 2 {
		x.worker.ExpectByte(&x.keys[first], command.Offset(args))
	}
}

func (x *Executor) addKey() *engine.Key {
	if len(x.keys) == cap(x.keys) {
		x.keys = slices.Grow(x.keys, 1)
	}
	x.keys = x.keys[:len(x.keys)+1]
	return &x.keys[len(x.keys)-1]
}

func (x *Executor) expectElement(command *row, args [][]byte, firstKey int) {
	var name []byte
	if at := command.Element; at != 0 && len(args) > 2 {
		if at < 0 {
			at += len(args)
		}
		name = args[min(at, len(args)-1)]
	}
	for key := firstKey; key < len(x.keys); key++ {
		x.worker.ExpectElement(&x.keys[key], name)
	}
}

// Start readies the batch to run.
func (x *Executor) Start() {
	if len(x.keys) > 1 {
		if first := x.instance.table.byID(x.requests[1].command); first != nil && first.Group == spec.String {
			x.worker.ExpectStrings()
		}
	}
	x.worker.Start()
	x.meter.start(x.instance.config.Current().SlowlogLogSlowerThan)
}

// Finish ends a batch. The executor then holds no lock.
func (x *Executor) Finish() {
	x.worker.Leave()
	x.burst.Flush()
	x.endStretch()
	x.endGrant()
	if cap(x.args) > 4*maxLoopArgs {
		x.args, x.keys, x.uses = nil, nil, nil
	}
	x.endsInScript = false
	x.queued, x.args, x.keys = 0, x.args[:0], x.keys[:0]
	x.call.forget()
	if x.nested[0].Args != nil {
		for i := range x.nested {
			n := &x.nested[i]
			if n.forget(); cap(n.keys) > batchSize {
				n.keys = nil
			}
		}
	}
}

// EndTurn wakes the journal's writer for a loop. No reply leaves before a turn ends, so waking it after each batch
// would only have it write more often, on a core that it may share with the loop. It reports whether the
// loop should yield before it sleeps.
func (x *Executor) EndTurn() (yield bool) { return x.worker.HandOver() }

// forgetRequests drops stale references to requests, which may be parts of something large. The executor must be idle.
func (x *Executor) forgetRequests() {
	clear(x.args[:cap(x.args)])
	clear(x.keys[:cap(x.keys)])
	for i := range x.nested {
		clear(x.nested[i].keys[:cap(x.nested[i].keys)])
	}
}
