package persisttest

import (
	"context"
	"encoding/json"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// pause keeps a client that is refused or dropped from spinning.
const pause = 2 * time.Millisecond

// Load is the clients of one life of a server. They connect again when they are dropped.
type Load struct {
	t       testing.TB
	writers []writer
	serial  atomic.Int64

	mu sync.Mutex
	// told counts the replies, and shown is the most that other clients have read.
	told     Bounds
	shown    map[string]int64
	refusals int
}

// New returns a load for a server whose tallies are known exactly.
func New(t testing.TB, from Bounds) *Load {
	l := &Load{t: t, writers: writers(), told: from.clone(), shown: map[string]int64{}}
	l.serial.Store(time.Now().UnixMicro()) // past those of any earlier load
	return l
}

func (b Bounds) clone() Bounds {
	b = slices.Clone(b)
	for i := range b {
		b[i] = slices.Clone(b[i])
	}
	return b
}

// Around returns the bounds for the data that crash finds. The load goes on meanwhile.
func (l *Load) Around(crash func()) Bounds {
	before := l.Bounds()
	crash()
	after := l.Bounds()
	for i := range after {
		for j := range after[i] {
			after[i][j].Low = before[i][j].Low
		}
	}
	return after
}

// Bounds returns the present bounds.
func (l *Load) Bounds() Bounds {
	l.mu.Lock()
	defer l.mu.Unlock()
	b := l.told.clone()
	for i, w := range l.writers {
		if w.way != blocking {
			b[i][0].Low = max(b[i][0].Low, l.shown[w.owner+":counter"])
		}
	}
	return b
}

// Refusals returns how many writes have been refused because of the disk.
func (l *Load) Refusals() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.refusals
}

// Run returns when each writer has had so many steps acknowledged, or the context has ended. Between its steps,
// one more client sends the chores in turn, such as BGSAVE, and ignores their replies.
func (l *Load) Run(ctx context.Context, addr string, steps int, chores ...string) {
	ctx, cancel := context.WithCancel(ctx)
	var leaders, followers sync.WaitGroup
	for i, w := range l.writers {
		group, done := &leaders, 0
		if w.way == blocking {
			group = &followers
		}
		group.Go(func() {
			l.repeat(ctx, addr, func(c *testkit.Client) (more bool, err error) {
				acknowledged, err := l.step(c, i)
				if acknowledged {
					done++
				}
				return done < steps, err
			})
		})
	}
	chore := 0
	for _, follow := range []func(*testkit.Client) (bool, error){l.read, l.listen, func(c *testkit.Client) (bool, error) {
		if time.Sleep(pause); len(chores) == 0 {
			return false, nil
		}
		chore++
		_, err := c.TryDo(strings.Fields(chores[chore%len(chores)])...)
		return true, err
	}} {
		followers.Go(func() { l.repeat(ctx, addr, follow) })
	}
	leaders.Wait()
	cancel()
	followers.Wait()
}

// repeat calls act for as long as it wants more, on a new connection after each error.
func (l *Load) repeat(ctx context.Context, addr string, act func(*testkit.Client) (more bool, err error)) {
	for more := true; more && ctx.Err() == nil; {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr); err == nil {
			c := testkit.Over(l.t, conn)
			stop := context.AfterFunc(ctx, c.Close)
			for more && err == nil {
				more, err = act(c)
			}
			stop()
			c.Close()
		}
		if more {
			time.Sleep(pause)
		}
	}
}

// read reveals counters by reading them.
func (l *Load) read(c *testkit.Client) (more bool, err error) {
	time.Sleep(pause / 4)
	keys := []string{"plain:counter", "multi:counter"}
	reply, err := c.TryDo(append([]string{"MGET"}, keys...)...)
	for i, item := range reply.Items {
		l.show(keys[i], item.Int())
	}
	return true, err
}

// listen reveals counters by the messages of scripts.
func (l *Load) listen(c *testkit.Client) (more bool, err error) {
	reply, err := c.TryDo("SUBSCRIBE", "script:counter", "function:counter")
	for ; err == nil; reply, err = c.TryReceive() {
		if len(reply.Items) == 3 && reply.Items[0].Text == "message" {
			l.show(reply.Items[1].Text, reply.Items[2].Int())
		}
	}
	return true, err
}

func (l *Load) show(key string, count int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shown[key] = max(l.shown[key], count)
}

// step adds one to each of a writer's tallies.
func (l *Load) step(c *testkit.Client, index int) (acknowledged bool, err error) {
	w, bounds := l.writers[index], l.told[index]
	requests := w.requests(l.serial.Add(1))
	for _, request := range requests {
		c.Send(request...)
	}
	l.mu.Lock()
	for i := range bounds {
		bounds[i].High++
	}
	l.mu.Unlock()
	replies, err := exchange(c, len(requests))
	acknowledged = err == nil
	for i := range bounds {
		at := i
		if w.isAtomic() {
			at = len(requests) - 1
		}
		if at < len(replies) && !l.note(&bounds[i], replies[at]) {
			acknowledged = false
		}
	}
	if !acknowledged {
		time.Sleep(pause)
	}
	return acknowledged, err
}

// note moves a bound by the reply to a write, and reports whether that was taken.
func (l *Load) note(b *Bound, reply testkit.Reply) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch text := failure(reply); {
	case text == "":
		b.Low++
		return true
	case !reply.IsError():
		l.t.Errorf("a transaction failed halfway: %v", reply)
	case strings.Contains(text, "MISCONF"):
		l.refusals++
	case !strings.Contains(text, "LOADING") && !strings.Contains(text, "READONLY") && !strings.HasPrefix(text, "EXECABORT"):
		l.t.Errorf("a write got %s", text)
	}
	b.High--
	return false
}

// requests returns what is sent for one step. Unless that is atomic, it starts with a request for each tally.
func (w writer) requests(serial int64) (requests [][]string) {
	for _, t := range w.tallies {
		requests = append(requests, w.commands(t.add, serial)...)
	}
	if w.way != blocking {
		requests = append(requests, w.commands(churn, serial)...)
	}
	if !w.isAtomic() {
		return requests
	}
	requests = append(requests, w.commands(detour, serial)...)
	encoded, _ := json.Marshal(requests) // strings cannot fail
	switch w.way {
	case inScript:
		return [][]string{{"EVAL", runAll, "0", string(encoded), w.owner + ":counter"}}
	case inFunction:
		return [][]string{{"FCALL", "run_all", "0", string(encoded), w.owner + ":counter"}}
	}
	return slices.Concat([][]string{{"MULTI"}}, requests, [][]string{{"EXEC"}})
}
