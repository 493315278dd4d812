package command

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/monitor"
	"github.com/sorreldb/sorrel/internal/notify"
	"github.com/sorreldb/sorrel/internal/pubsub"
	"github.com/sorreldb/sorrel/internal/push"
	"github.com/sorreldb/sorrel/internal/tracking"
)

const (
	// maxTripWork is how much pushing a transaction may do while it holds its keys. Couriers do the rest.
	maxTripWork = engine.ShortBytes / 2
	// maxCourierBacklog is the number of deliveries at which keys stop being swept, since no client waits for those.
	maxCourierBacklog = 10_000
	// evictionsPerRead is how many keys a tracked read may drop from a table that is over its limit.
	evictionsPerRead = 4
)

// reporter passes on what one worker's transactions have to tell: to subscribers, trackers and monitors.
type reporter struct {
	instance *Instance
	call     *Call // the one that is running; nil for the engine's own work

	trip    push.Trip
	changes []tracking.Change
	notice  notify.Publisher
}

func (r *reporter) setOut(after int64) {
	if r.trip = (push.Trip{After: after, Budget: maxTripWork}); r.client() != nil {
		r.trip.Sender = &r.client().sender
	}
}

// comeBack returns the work that has been done since setOut.
func (r *reporter) comeBack() int {
	if r.trip.Deferred && r.client() != nil {
		r.client().setSpecial(behind, true)
	}
	return maxTripWork - r.trip.Budget
}

func (r *reporter) client() *Client {
	if r.call == nil {
		return nil
	}
	return r.call.Client
}

// Heard implements engine.Listener.
func (r *reporter) Heard(events []engine.Event, position int64) (work int) {
	in := r.instance
	r.setOut(position)
	if client := r.client(); client != nil {
		r.trip.After = max(position, client.Awaits)
	}
	classes := notify.Classes(in.audience.classes.Load())
	for i := range events {
		e := &events[i]
		switch note := e.Note.(type) {
		case *pubsub.Delivery:
			note.Post(&r.trip)
		case *monitor.Line:
			in.monitors.Send(&r.trip, note)
		case *tracking.Tracker:
			r.track(note, e.Key)
		default:
			if e.Key == nil && i > 0 && events[i-1].Name == "swapdb" {
				continue // one swap is an event in two databases
			}
			if r.invalidate(e); classes != 0 && e.Key != nil && in.broker.Subscribers() > 0 {
				r.notice.Publish(&in.broker, &r.trip, classes, e)
			}
		}
	}
	if len(r.changes) > 0 {
		in.tracking.Broadcast(&r.trip, r.changes)
		if clear(r.changes); cap(r.changes) > engine.ShortElements {
			r.changes = nil
		}
		r.changes = r.changes[:0]
	}
	return r.comeBack()
}

// Swamped implements engine.Listener.
func (r *reporter) Swamped() bool {
	return r.instance.broker.Courier.Backlog()+r.instance.tracking.Courier.Backlog() >= maxCourierBacklog
}

func (r *reporter) track(tracker *tracking.Tracker, key []byte) {
	table, limit := r.instance.tracking, r.instance.config.Current().TrackingTableMaxKeys
	table.Remember(tracker, key)
	if table.Trim(&r.trip, limit, evictionsPerRead); table.Overweight(limit) {
		table.Invalidate(&r.trip, key, nil) // a few short names do not make room for a long one
	}
}

func (r *reporter) invalidate(e *engine.Event) {
	table := r.instance.tracking
	switch {
	case e.Aside || !r.instance.audience.tracked.Load():
	case e.Key == nil:
		table.InvalidateAll(&r.trip)
	default:
		var by *tracking.Tracker
		if e.Own && r.client() != nil {
			by = r.client().tracker
		}
		if table.Invalidate(&r.trip, e.Key, by); table.Broadcasting() {
			r.changes = append(r.changes, tracking.Change{Key: e.Key, By: by})
		}
	}
}

// audience is what there are listeners for. The engine collects no event that they do not need.
type audience struct {
	mu      sync.Mutex
	classes atomic.Uint32 // a notify.Classes
	tracked atomic.Bool
}

func (in *Instance) changeAudience(change func(*audience)) {
	a := &in.audience
	a.mu.Lock()
	defer a.mu.Unlock()
	change(a)
	interest := notify.Classes(a.classes.Load()).Interest()
	if a.tracked.Load() {
		interest |= engine.Changes
	}
	in.engine.SetInterest(interest)
}

func (in *Instance) startReporting() {
	in.monitors.OnChange = func(some bool) { in.setSpecial(monitored, some) }
	in.hot.OnChange = func(active bool) { in.setSpecial(weighingKeys, active) }
	in.tracking = tracking.NewTable(func(on bool) { in.changeAudience(func(a *audience) { a.tracked.Store(on) }) })
	in.engine.Listen(func(w *engine.Worker) engine.Listener {
		for _, x := range in.executors {
			if x.worker == w {
				x.reporter = reporter{instance: in, call: &x.call}
				return &x.reporter
			}
		}
		return &reporter{instance: in}
	})
	follow := func(_, next *config.Values) error {
		in.changeAudience(func(a *audience) { a.classes.Store(uint32(notify.ParseClasses(next.NotifyKeyspaceEvents))) })
		in.tracking.Trim(&push.Trip{Budget: math.MaxInt}, next.TrackingTableMaxKeys, math.MaxInt) // CONFIG SET is off the loop
		return nil
	}
	_ = follow(nil, in.config.Current())
	in.config.OnChange(follow)
}

func (in *Instance) stopReporting() {
	in.broker.Courier.Wait()
	in.tracking.Courier.Wait()
	in.monitors.Courier.Wait()
}

// stopListening takes a client that has gone off every list. Any goroutine may call it, more than once.
func (c *Client) stopListening() {
	c.Pushes.Close()
	c.subscriber.Close()
	c.instance.monitors.Leave(&c.monitor)
	if c.tracker.PrefixCount() > maxPrefixesOnLoop {
		go c.instance.tracking.Stop(c.tracker)
	} else {
		c.instance.tracking.Stop(c.tracker)
	}
}
