package command

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/process"
	"github.com/sorreldb/sorrel/internal/script"
)

const (

	// A client with no more than its usual buffers is not counted, so that busy loops share no counter.
	uncountedClientBytes = 32 << 10
	// By default clients may take one part in so many of the memory that the process may have.
	autoClientShare = 4
	// They may always take this part, however little the data leaves.
	minClientShare = 20
)

// clientMemory enforces maxmemory-clients twice over: on what connections hold, and on the replies being built.
type clientMemory struct {
	limit, held, building atomic.Int64
	evictions             atomic.Int64
	// unpacking is what the requests with many arguments that are under way may take.
	unpacking atomic.Int64
	// available is what the process may hold, and auto is set while the limit follows from that.
	available int64
	auto      atomic.Bool
	// crowded tells the watcher that held has passed limit.
	crowded chan struct{}
}

func (in *Instance) startClientMemory() {
	m, available := &in.clientMemory, process.MemoryLimit()
	m.crowded, m.available = make(chan struct{}, 1), available
	follow := func(_, cfg *config.Values) {
		m.auto.Store(false)
		m.limit.Store(cmp.Or(clientMemoryLimit(cfg.MaxMemoryClients, cfg.MaxMemoryBytes(), available), math.MaxInt64))
		m.auto.Store(cfg.MaxMemoryClients == "auto" && available > 0)
		m.noteHeld(0)
	}
	follow(nil, in.config.Current())
	in.config.AfterChange(follow)
}

// fitBeside keeps the default limit within what the data leaves, so that a full server survives its clients too.
func (m *clientMemory) fitBeside(dataBytes int) {
	if old := m.limit.Load(); m.auto.Load() {
		m.limit.CompareAndSwap(old, min(max((m.available-int64(dataBytes))/2, m.available/minClientShare), m.available/autoClientShare))
	}
}

// clientMemoryLimit interprets a value of maxmemory-clients. It returns 0 for no limit.
func clientMemoryLimit(setting string, maxMemory, available int64) int64 {
	digits, isPercent := strings.CutSuffix(setting, "%")
	switch n, err := strconv.ParseInt(digits, 10, 64); {
	case err != nil: // auto
		return available / autoClientShare
	case isPercent:
		return cmp.Or(maxMemory, available) / 100 * n
	default:
		return n
	}
}

func (m *clientMemory) noteHeld(change int64) {
	if m.held.Add(change) > m.limit.Load() && change >= 0 {
		select {
		case m.crowded <- struct{}{}:
		default:
		}
	}
}

func (s *shownClient) memory() int {
	return s.BufferBytes + s.queuedBytes + s.registeredBytes + len(s.name) + len(s.libName) + len(s.libVersion)
}

// registeredBytes is the memory of its watched keys, subscriptions and tracked prefixes.
func (c *Client) registeredBytes() int {
	return c.watch.Bytes() + c.subscriber.Bytes() + c.tracker.Bytes()
}

// weigh brings the client's part of clientMemory.held up to date. It needs c.mu.
func (c *Client) weigh() {
	weight := c.shown.memory()
	if weight <= uncountedClientBytes || c.shown.disconnected {
		weight = 0
	}
	if weight != c.shown.weight {
		c.instance.clientMemory.noteHeld(int64(weight - c.shown.weight))
		c.shown.weight = weight
	}
}

// evictClients closes the clients that hold the most, until the rest fit.
func (in *Instance) evictClients() {
	type candidate struct {
		*Client
		bytes int
	}
	var candidates []candidate
	for _, c := range in.clients.unordered() {
		if seen := c.seen(); seen.weight > 0 && !seen.noEvict && !c.isReplica() {
			candidates = append(candidates, candidate{c, seen.weight})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.bytes, a.bytes) })
	m := &in.clientMemory
	for _, c := range candidates {
		if m.held.Load() <= m.limit.Load() {
			return
		}
		in.logger.Warn("Closed a client to keep within maxmemory-clients", "addr", c.Addr, "bytes", c.bytes)
		m.evictions.Add(1)
		in.expel(c.Client)
	}
}

// Grant lets the reply being built grow to a size, unless all those under way would then pass maxmemory-clients.
// The grant lasts until the batch ends.
func (x *Executor) Grant(bytes int) bool {
	if x.script.inCommand && bytes > x.script.memory()/script.ReplyShare {
		return false
	}
	m, more := &x.instance.clientMemory, int64(bytes-x.granted)
	if more <= 0 {
		return true
	}
	if m.building.Add(more) > m.limit.Load() {
		m.building.Add(-more)
		return false
	}
	x.granted = bytes
	return true
}

func (x *Executor) endGrant() {
	if x.granted > 0 {
		x.instance.clientMemory.building.Add(-int64(x.granted))
		x.granted = 0
	}
}

// refuseOverflow returns a handler's error, or that of its reply if that could not be written whole.
func (c *Call) refuseOverflow(err error) error {
	if c.Reply.Overflowed && err == nil {
		err = handler.ErrReplyTooLarge
	}
	c.Reply.Overflowed = false
	return err
}
