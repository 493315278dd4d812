package load

import (
	"fmt"
	"runtime"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

// A Plan says how much to send, and how fast.
type Plan struct {
	// Duration ends the sending. Batches already sent are still awaited.
	Duration time.Duration
	// Batches, if not 0, also ends the sending.
	Batches int
	// Rate, if not 0, fixes the arrivals at so many commands a second. A batch
	// that finds no connection idle waits for one, and that counts as latency.
	Rate float64
	// Aside, if it has commands, is sent at the start on one of the connections. It counts in nothing but
	// Result.AsideTook, and the sending does not end before its replies.
	Aside template.Batch
}

// A Result describes a finished run.
type Result struct {
	resp.Counts
	Elapsed time.Duration
	// Busy is the part of Elapsed in which the generator had work to do.
	Busy      time.Duration
	AsideTook time.Duration
	latency   *hdr.Histogram
}

// AddLatencies makes the result's percentiles cover another run too. The zero Result has none.
func (r *Result) AddLatencies(other Result) {
	if r.latency == nil {
		r.latency = other.latency
	} else {
		r.latency.Merge(other.latency)
	}
}

// Latency returns a percentile of the time from a batch's intended departure
// to its last reply. It is recorded only at a fixed Rate.
func (r Result) Latency(percentile float64) time.Duration {
	return time.Duration(r.latency.ValueAtPercentile(percentile))
}

type run struct {
	*Generator
	plan     Plan
	interval float64 // nanoseconds between batches; 0 for no pacing
	began    time.Time
	idle     chan *conn // a queue, so that every connection takes its turn
	aside    *conn      // while it waits
	sent     int
	ended    bool // nothing more is to be sent
	result   Result
}

// Run carries out a plan. After an error the Generator can only be closed.
func (g *Generator) Run(plan Plan) (Result, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	r := &run{Generator: g, plan: plan, idle: make(chan *conn, len(g.conns))}
	if plan.Rate > 0 {
		r.result.latency = hdr.New(1, int64(time.Hour), 3)
		r.interval = float64(g.stream[0].Commands) / plan.Rate * float64(time.Second)
	}
	for _, c := range g.conns {
		r.idle <- c
	}

	r.began = time.Now()
	if plan.Aside.Commands > 0 {
		r.aside = <-r.idle
		if err := r.aside.start(plan.Aside, 0); err != nil {
			return Result{}, err
		}
	}
	var now, lastWork time.Duration
	for !r.ended || len(r.idle) < len(g.conns) || g.audience.lagsBy(0) {
		worked, err := r.turn(now)
		if err != nil {
			return Result{}, err
		}
		before := now
		now = time.Since(r.began)
		if worked {
			r.result.Busy += now - before
			lastWork = now
		} else if now-lastWork > resp.Timeout {
			return Result{}, fmt.Errorf("no reply for %v", resp.Timeout)
		}
	}
	r.result.Elapsed = now
	return r.result, nil
}

// turn sends what is due and reads what has arrived.
func (r *run) turn(now time.Duration) (worked bool, err error) {
	sentBefore := r.sent
	if err := r.dispatch(now); err != nil {
		return false, err
	}
	events, err := poll(r.epoll, r.events)
	if err != nil {
		return false, err
	}
	for _, event := range events {
		if event.Fd < 0 {
			if err := r.audience.serve(event.Fd, r.buf); err != nil {
				return false, err
			}
			continue
		}
		c := r.conns[event.Fd]
		done, err := c.serve(event.Events, r.buf)
		if done {
			err = r.finish(c)
		}
		if err != nil {
			return false, err
		}
	}
	return len(events) > 0 || r.sent > sentBefore, nil
}

func (r *run) finish(c *conn) error {
	now := time.Since(r.began)
	if c == r.aside {
		r.aside, r.result.AsideTook = nil, now
		r.idle <- c
		return nil
	}
	r.result.Add(c.scanner.Counts)
	if r.interval > 0 {
		if err := r.result.latency.RecordValue(int64(now - c.due)); err != nil {
			return err
		}
	}
	r.idle <- c
	return r.dispatch(now)
}

// dispatch hands the batches that are due to idle connections.
func (r *run) dispatch(now time.Duration) error {
	// Publishers that ran far ahead would have the subscribers dropped.
	for len(r.idle) > 0 && !r.audience.lagsBy(2*len(r.conns)*r.stream[0].Commands) {
		due := now
		if r.interval > 0 {
			due = time.Duration(float64(r.sent) * r.interval)
		}
		r.ended = due >= r.plan.Duration && r.aside == nil || r.plan.Batches > 0 && r.sent == r.plan.Batches
		if r.ended || due > now {
			break
		}
		r.sent++
		batch := r.nextBatch()
		r.audience.expect(batch.Commands)
		if err := (<-r.idle).start(batch, due); err != nil {
			return err
		}
	}
	return nil
}
