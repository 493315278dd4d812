package replica

import (
	"context"
	"errors"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/sleep"
)

// A link that fails is tried again after a pause, which doubles from the first of these up to the second.
const (
	firstRetry = 50 * time.Millisecond
	lastRetry  = time.Second
	// A full copy is costly for the primary, so the pause after one that could not be used goes on doubling up to this.
	lastCopyRetry = time.Minute
)

// linkState is worded as in ROLE.
type linkState string

const (
	resting   linkState = "connect"
	dialling  linkState = "connecting"
	shaking   linkState = "handshake"
	copying   linkState = "sync"
	connected linkState = "connected"
	// stopped follows what trying again would not mend, and lasts until the next REPLICAOF.
	stopped linkState = "none"
)

// link is a replica's tie to one primary, over one connection after another. Node.mu guards it.
type link struct {
	node    *Node
	primary Address
	end     context.CancelFunc
	// interrupt ends the present connection. Called behind the gate, it lets nothing more of that be applied.
	interrupt context.CancelFunc
	// failover is set until the primary has answered, if it is being asked to take over.
	failover *failover

	state    linkState
	since    time.Time // when it last came up or went down; zero before it has been up
	session  *session  // the last
	attempts int64
	problem  error
}

// permanent is an error after which the link stops.
type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

// startLink needs mu.
func (n *Node) startLink(primary Address) *link {
	l := &link{node: n, primary: primary, state: resting, failover: n.failover, interrupt: func() {}}
	ctx, cancel := context.WithCancel(n.ctx)
	if l.end = cancel; n.backlog.open {
		l.since = time.Now() // its data is fresh, which makes it fit for Sentinel to promote
	}
	n.spawn(func() {
		if n.Store.AwaitLoaded(ctx) == nil {
			l.run(ctx)
		}
	})
	return l
}

func (l *link) run(ctx context.Context) {
	n := l.node
	for pause := firstRetry; ; pause *= 2 {
		reached, err := l.connect(ctx)
		if l.failover != nil {
			n.giveUp(l.failover, err.Error())
		}
		if ctx.Err() != nil || l.fail(ctx, err) {
			return
		}
		switch reached {
		case connected:
			pause = firstRetry
		case copying:
			pause = min(pause, lastCopyRetry)
		default:
			pause = min(pause, lastRetry)
		}
		if !sleep.For(ctx, pause) {
			return
		}
	}
}

// connect follows the primary for as long as one connection lasts, and returns how far that came.
func (l *link) connect(ctx context.Context) (reached linkState, err error) {
	n := l.node
	s := &session{link: l, node: n}
	s.ctx, s.cancel = context.WithCancel(ctx)
	defer s.cancel()
	n.mu.Lock()
	l.session, l.interrupt, l.attempts = s, s.cancel, l.attempts+1
	n.mu.Unlock()
	err = s.run()
	return l.state, err // only this goroutine changes it
}

// fail notes why a connection has ended, and reports whether to stop.
func (l *link) fail(ctx context.Context, err error) (stop bool) {
	n := l.node
	state, repeated := resting, l.problem != nil && l.problem.Error() == err.Error()
	if _, stop = errors.AsType[permanent](err); stop {
		state = stopped
		n.Logger.Error("Replication has stopped. Send REPLICAOF to start again with a full copy", "primary", l.primary.String(), "error", err)
		n.Engine.Alone(func(tx *engine.Tx) {
			if ctx.Err() == nil {
				n.Diverge(tx)
			}
		})
	} else if !repeated {
		n.Logger.Warn("The link to the primary is down, and will be tried again", "primary", l.primary.String(), "error", err)
	}
	l.enter(state, err)
	return stop
}

func (l *link) enter(state linkState, problem error) {
	l.node.mu.Lock()
	defer l.node.mu.Unlock()
	if state == connected || l.state == connected {
		l.since = time.Now()
	}
	if l.state = state; state == connected || problem != nil {
		l.problem = problem
	}
	l.node.restrict()
}
