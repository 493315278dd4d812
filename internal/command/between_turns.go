package command

import (
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	// A script that runs on a loop lets it take a turn this often.
	breathInterval = time.Millisecond
	// Scripts of one batch share a reading of the clock for this long.
	clockInterval = 100 * time.Microsecond
	// workPerNanosecond converts a script's time into the units of an Allowance.
	workPerNanosecond = 4
)

// betweenTurns is an executor's state while its loop is not in the middle of a turn, and so could take one.
type betweenTurns struct {
	// takeTurn is nil at other times. It must use another executor.
	takeTurn   func()
	lastBreath time.Duration
	clockRead  time.Duration // when the worker last read the time of day
}

// RunBetweenTurns runs requests from the start of a client's input, for as long as the allowance lasts, and returns the
// size of those that it finished. It is for input whose first request got a Retry that is BetweenTurns. An error is as
// from Run, and concerns the request after those, whose size is next.
func (x *Executor) RunBetweenTurns(client *Client, reply *resp.Writer, input []byte, allowance *Allowance, takeTurn func()) (done, next int, err error) {
	x.between.takeTurn = takeTurn
	x.QueueArrays(client, input)
	x.Start()
	x.between.lastBreath, x.between.clockRead = x.meter.since, x.meter.since
	end, err := x.Run(client, reply, 0, x.queued, allowance)
	if done = x.Bytes(0, end); err != nil {
		next = x.Bytes(end, end+1)
	}
	x.worker.Yield()
	x.between = betweenTurns{}
	x.Finish()
	return done, next, err
}

// modeForScript returns the mode to begin a script's transaction in, or the Retry that leads to a place where it can
// be. A gate that is seized stays so for the rest of the batch, which is cheaper than closing it again.
func (x *Executor) modeForScript() (engine.Mode, error) {
	if x.mode == engine.Alone || x.between.takeTurn != nil && x.worker.Seize() {
		return engine.Alone, nil
	}
	return 0, &engine.Retry{Mode: engine.Alone, BetweenTurns: x.between.takeTurn == nil}
}

// afterScript times a script by itself, since it can take any time, and charges that to its client.
func (x *Executor) afterScript() {
	start := x.meter.since
	x.endStretch()
	x.charged += int(min(x.meter.since-start, time.Millisecond)) * workPerNanosecond
	if x.meter.since-x.between.clockRead > clockInterval {
		x.between.clockRead = x.meter.since
		x.worker.ForgetTime()
	}
}

// Breathe must be called often by a script that runs long, so that the other connections of its loop are served.
func (c *Call) Breathe() {
	x := c.executor
	if x.between.takeTurn != nil && x.instance.Uptime()-x.between.lastBreath >= breathInterval {
		x.worker.Linger()
		x.between.takeTurn()
		x.between.lastBreath = x.instance.Uptime()
	}
}
