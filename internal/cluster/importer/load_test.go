package importer

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/sleep"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// In a write, @ is a hash tag and # a number. Most would show if they were applied twice, and the scripts are transactions.
const writes = `INCR @count
APPEND @text #
INCRBYFLOAT @float 0.#
SET @lease # EX 9000
PEXPIRE @text 9000#00
SETBIT @bits # 1
PFADD @hll #
RPUSH @list # b
LMOVE @list @other LEFT RIGHT
SORT @list ALPHA LIMIT 0 3 STORE @sorted
SADD @set # a#
SPOP @set
SUNIONSTORE @union @set @union
HINCRBY @hash f# 1
ZINCRBY @zset 1.5 m#
ZPOPMIN @zset
GEOADD @places 13.# 38.# p#
XADD @stream MAXLEN 20 * f #
XGROUP CREATE @stream g 0
XREADGROUP GROUP g c# COUNT 2 STREAMS @stream >
RENAME @other @renamed
DEL @union @renamed
SPUBLISH @channel #
EVAL redis.call('INCR',KEYS[1]);redis.call('LPUSH',KEYS[2],math.random(99)) 2 @count @list`

// load writes to a cluster, and goes where it is redirected.
type load struct {
	t        *testing.T
	done     atomic.Int64
	stopping atomic.Bool
	stopped  chan struct{}
}

func startLoad(t *testing.T, addr string, more ...string) *load {
	l := &load{t: t, stopped: make(chan struct{})}
	go func() {
		defer close(l.stopped)
		l.run(addr, append(strings.Split(writes, "\n"), more...))
	}()
	t.Cleanup(l.stop)
	l.await(1000)
	return l
}

func (l *load) run(addr string, templates []string) {
	random, n := rand.New(rand.NewPCG(1, 0)), newNodes(client.Options{Addr: addr})
	defer n.close()
	for !l.stopping.Load() {
		fill := strings.NewReplacer("@", "{"+strconv.Itoa(random.IntN(60))+"}", "#", strconv.Itoa(random.IntN(300)))
		write := strings.Fields(fill.Replace(templates[random.IntN(len(templates))]))
		// Many fail, and are no writes then.
		if reply, err := n.ask(l.t.Context(), addr, write); codeOf(err) == "MOVED" || codeOf(err) == "ASK" {
			addr = strings.Fields(reply.Text)[2]
			_, _ = n.ask(l.t.Context(), addr, []string{"ASKING"}, write)
		}
		if l.done.Add(1)%10 == 0 {
			sleep.For(l.t.Context(), time.Millisecond)
		}
	}
}

// await waits for more writes.
func (l *load) await(more int64) {
	until := l.done.Load() + more
	testkit.Eventually(l.t, "the load goes on", func() bool { return l.done.Load() >= until })
}

func (l *load) stop() {
	l.stopping.Store(true)
	<-l.stopped
}
