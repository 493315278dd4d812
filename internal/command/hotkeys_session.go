package command

import (
	"hash/maphash"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/process"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/survey"
)

// hotKeysFollowed is how many keys each executor follows, for each metric.
const hotKeysFollowed = 1024

type hotKeys struct {
	mu       sync.Mutex // orders starts, stops and resets
	sessions int
	session  atomic.Pointer[hotSession] // the latest
}

// hotSession is the time from one HOTKEYS START to its end.
type hotSession struct {
	hotOptions
	number    int
	startedAt time.Time
	start     *usage
	end       atomic.Pointer[usage] // nil while it is active
	timer     *time.Timer
	seed      maphash.Seed
	lanes     []hotLane // one for each executor, so that loops share nothing
}

type hotLane struct {
	mu              sync.Mutex
	spent           time.Duration
	bytes           int64
	byTime, byBytes *survey.Tally // nil until there is something to count
	_               [64]byte
}

type usage struct{ uptime, user, system time.Duration }

func (in *Instance) readUsage() *usage {
	user, system, _ := process.CPUTime()
	return &usage{in.Uptime(), user, system}
}

func (h *hotKeys) active() bool {
	s := h.session.Load()
	return s != nil && s.end.Load() == nil
}

// startHotSession needs hotKeys.mu.
func (in *Instance) startHotSession(o hotOptions) {
	in.hot.sessions++
	s := &hotSession{
		hotOptions: o, number: in.hot.sessions, startedAt: in.engine.Now(), start: in.readUsage(),
		seed: maphash.MakeSeed(), lanes: make([]hotLane, len(in.executors)),
	}
	if o.seconds > 0 {
		s.timer = time.AfterFunc(time.Duration(o.seconds)*time.Second, func() { in.stopHotSession(s) })
	}
	in.hot.session.Store(s)
	in.setSpecial(weighingKeys, true)
}

// stopHotSession reports whether s, which may be nil, was active.
func (in *Instance) stopHotSession(s *hotSession) bool {
	in.hot.mu.Lock()
	defer in.hot.mu.Unlock()
	if s == nil || s.end.Load() != nil {
		return false
	}
	if s.timer != nil {
		s.timer.Stop()
	}
	in.setSpecial(weighingKeys, false)
	s.end.Store(in.readUsage())
	return true
}

// hotMark is where the command that an executor will weigh next began.
type hotMark struct {
	session int
	uptime  time.Duration
	reply   resp.Mark
}

func (c *Call) markForWeighing() {
	if s := c.Instance().hot.session.Load(); s != nil {
		c.executor.hotMark = hotMark{s.number, c.Instance().Uptime(), c.Reply.Mark()}
	}
}

// weigh shares a command's time and traffic between its keys. A script counts whole, against those that it declares.
func (c *Call) weigh(caller *Call) {
	x, s := c.executor, c.Instance().hot.session.Load()
	if s == nil || s.number != x.hotMark.session || caller != nil && caller.isScript() {
		return
	}
	if keys := int64(len(c.Keys)); keys > 0 {
		spent := c.Instance().Uptime() - x.hotMark.uptime
		bytes := int64(requestBytes(c.Args) + max(int(c.Reply.Mark()-x.hotMark.reply), 0))
		bytes -= bytes % keys // Redis's total is that of the shares
		lane := &s.lanes[x.index]
		lane.mu.Lock()
		if lane.spent, lane.bytes = lane.spent+spent, lane.bytes+bytes; lane.byTime == nil {
			lane.byTime, lane.byBytes = survey.NewTally(hotKeysFollowed, s.seed), survey.NewTally(hotKeysFollowed, s.seed)
		}
		if s.sample == 1 || rand.Int64N(s.sample) == 0 {
			for i := range c.Keys {
				if s.cpu {
					lane.byTime.Add(c.Keys[i].Name, int64(spent)/keys)
				}
				if s.net {
					lane.byBytes.Add(c.Keys[i].Name, bytes/keys)
				}
			}
		}
		lane.mu.Unlock()
	}
	if caller != nil {
		c.markForWeighing() // for the transaction's next command
	}
}

// requestBytes returns the size of a request as an array of bulk strings.
func requestBytes(args [][]byte) int {
	header := func(n int) (size int) {
		for size = len("$0\r\n"); n >= 10; n /= 10 {
			size++
		}
		return size
	}
	size := header(len(args))
	for _, arg := range args {
		size += header(len(arg)) + len(arg) + len("\r\n")
	}
	return size
}

type hotSum struct {
	spent           time.Duration
	bytes           int64
	byTime, byBytes survey.Ranking
}

func (s *hotSession) sum() hotSum {
	sum := hotSum{byTime: survey.Ranking{}, byBytes: survey.Ranking{}}
	for i := range s.lanes {
		lane := &s.lanes[i]
		lane.mu.Lock()
		if sum.spent, sum.bytes = sum.spent+lane.spent, sum.bytes+lane.bytes; lane.byTime != nil {
			sum.byTime.Include(lane.byTime)
			sum.byBytes.Include(lane.byBytes)
		}
		lane.mu.Unlock()
	}
	return sum
}
