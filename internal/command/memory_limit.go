package command

import (
	"errors"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/goheap"
	"github.com/sorreldb/sorrel/internal/process"
)

const (
	// fatalPercent is the part of the system's limit that no single write may take the process past.
	fatalPercent = 95
	// A forced collection is followed by this many times as long without one.
	collectionRest = 50
)

func (in *Instance) startLimiting() {
	available := int(process.MemoryLimit())
	in.engine.SetLimit(limitOf(in.config.Current(), available))
	in.config.AfterChange(func(old, next *config.Values) {
		if limit := limitOf(next, available); limit != limitOf(old, available) {
			in.engine.SetLimit(limit)
		}
	})
	in.engine.SetOverhead(in.goHeap.Bytes())
}

func limitOf(cfg *config.Values, available int) engine.Limit {
	keys, order, _ := strings.Cut(cfg.MaxMemoryPolicy, "-")
	return engine.Limit{
		Bytes: int(cfg.MaxMemoryBytes()), FatalBytes: available / 100 * fatalPercent,
		Policy: engine.Policy{Volatile: keys == "volatile", Order: map[string]engine.Order{
			"random": engine.Random, "ttl": engine.SoonestExpiry,
			"lru": engine.LeastRecentlyUsed, "lrm": engine.LeastRecentlyChanged, "lfu": engine.LeastFrequentlyUsed,
		}[order]},
		Samples: cfg.MaxMemorySamples, LogFactor: cfg.LFULogFactor, DecayMinutes: cfg.LFUDecayTime,
	}
}

// makeRoom comes before a transaction that may need memory. It returns a Retry, or the reason to refuse the call.
func (x *Executor) makeRoom() error {
	if !x.instance.engine.Pressed() {
		return nil
	}
	work, err := x.worker.MakeRoom()
	x.charged += work
	return err
}

// admitGrowth is makeRoom for a command or a transaction with some flags. What may run scripts is not refused for that
// alone, since each has a say of its own.
func (c *Call) admitGrowth(flags spec.Flags, scripts bool) (err error) {
	x, grows := c.executor, flags&spec.DenyOOM != 0
	if grows || scripts && c.special()&writesPaused == 0 {
		err = x.makeRoom()
	}
	if x.full = errors.Is(err, engine.ErrFull); grows || engine.IsRetry(err) {
		return err
	}
	return nil
}

// mayCopy is Tx.MayCopy for a command of a transaction or a script. Nothing was known of the size of its keys when the whole
// was admitted.
func (c *Call) mayCopy(command *row, keys []engine.Key) {
	if command.Flags&spec.DenyOOM != 0 {
		c.Tx.Select(c.Client.DB)
		c.Tx.MayCopy(keys)
	}
}

// evictBeforeReply tells a tracking client of evictions that are due before it answers any command, as Redis does.
func (c *Call) evictBeforeReply() {
	if x := c.executor; c.command.needsTx && x.instance.engine.Limit().Policy.Order != engine.Nothing {
		_ = x.makeRoom() // a command that needs the room asks again
		c.flushPushes()
	}
}

// chargeGoHeap tells the engine what the server holds on Go's heap. Garbage is collected before it costs any keys.
func (w *watcher) chargeGoHeap(now time.Duration, m memoryUse) {
	in := w.instance
	// Evicting to make room for a slow replica would only add to what it is owed.
	_, owed := in.replication.Memory()
	overhead := max(in.goHeap.Charge()-int(owed), 0)
	if limit := in.engine.Limit().Bytes; limit > 0 && m.data.Used+m.input+overhead > limit &&
		overhead-in.goHeap.StartupBytes() > max(limit/32, goheap.FreeGarbageBytes) && now >= w.nextCollection {
		in.goHeap.Collect()
		w.nextCollection = now + max(watchIdleEvery, collectionRest*(in.Uptime()-now))
		overhead = max(in.goHeap.Charge()-int(owed), 0)
	}
	in.engine.SetOverhead(overhead)
}

// forgetLoadersBuffers comes before eviction resumes, or what loading has left on Go's heap would cost keys.
func (in *Instance) forgetLoadersBuffers() {
	if limit := in.engine.Limit().Bytes; limit > 0 && in.engine.Memory().Used+in.goHeap.Charge() > limit {
		in.goHeap.Collect()
	}
	in.engine.SetOverhead(in.goHeap.Charge())
}
