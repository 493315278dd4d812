package command

import (
	"sync"
	"time"
)

const (
	// The watcher looks often while commands run, so as not to miss a peak of memory, and seldom otherwise.
	watchBusyEvery = 100 * time.Millisecond
	watchIdleEvery = time.Second
	// rateWindow is how far back the instantaneous rates of INFO reach.
	rateWindow = 1600 * time.Millisecond
)

// watcher does what depends on the passing of time: it samples rates and memory, and closes clients that are idle or hold too much.
type watcher struct {
	instance *Instance
	stopping chan struct{}
	running  sync.WaitGroup
	// nextCollection is the soonest that Go's collector may be forced to run, by Instance.Uptime.
	nextCollection time.Duration

	mu      sync.Mutex
	samples []workSample // oldest first, and never empty
	peak    memoryPeak
}

type workSample struct {
	at time.Duration // by Instance.Uptime
	workDone
}

type memoryPeak struct {
	bytes int
	at    time.Time
}

// workRates is work done per second.
type workRates struct{ commands, bytesIn, bytesOut float64 }

func (w *watcher) start(in *Instance) {
	w.instance, w.stopping = in, make(chan struct{})
	w.restartRates()
	w.running.Go(w.run)
}

func (w *watcher) stop() {
	close(w.stopping)
	w.running.Wait()
}

func (w *watcher) run() {
	timer := time.NewTimer(watchBusyEvery)
	defer timer.Stop()
	var swept time.Duration
	for {
		select {
		case <-w.stopping:
			return
		case <-w.instance.clientMemory.crowded:
			w.instance.evictClients()
			continue
		case <-timer.C:
		}
		now := w.instance.Uptime()
		m := w.instance.readMemory()
		w.instance.clientMemory.fitBeside(m.data.Active + m.data.Retained)
		if w.chargeGoHeap(now, m); w.sample(now) {
			w.notePeak(m.used())
			timer.Reset(watchBusyEvery)
		} else {
			timer.Reset(watchIdleEvery)
		}
		if now-swept >= watchIdleEvery {
			swept = now
			w.instance.expelIdle(now)
		}
	}
}

// sample notes the work done so far, and reports whether there has been any since the last time.
func (w *watcher) sample(now time.Duration) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	done := w.instance.workDone()
	busy := done != w.samples[len(w.samples)-1].workDone
	w.samples = append(w.samples, workSample{now, done})
	for now-w.samples[0].at > rateWindow {
		w.samples = w.samples[1:]
	}
	return busy
}

func (w *watcher) restartRates() {
	w.mu.Lock()
	w.samples = []workSample{{w.instance.Uptime(), w.instance.workDone()}}
	w.mu.Unlock()
}

func (w *watcher) rates(now time.Duration) workRates {
	w.mu.Lock()
	defer w.mu.Unlock()
	from, done := w.samples[0], w.instance.workDone()
	// Over a moment, one command would look like thousands a second.
	seconds := max(now-from.at, watchBusyEvery).Seconds()
	// A reset that is under way can make a total fall.
	rate := func(count int64) float64 { return float64(max(count, 0)) / seconds }
	return workRates{rate(done.commands - from.commands), rate(done.BytesIn - from.BytesIn), rate(done.BytesOut - from.BytesOut)}
}

// notePeak takes a reading of the memory in use, and returns the highest so far.
func (w *watcher) notePeak(bytes int) memoryPeak {
	w.mu.Lock()
	defer w.mu.Unlock()
	if bytes > w.peak.bytes {
		w.peak = memoryPeak{bytes, w.instance.engine.Now()}
	}
	return w.peak
}

// expelIdle enforces the timeout setting. A client that waits for the server is not idle.
func (in *Instance) expelIdle(now time.Duration) {
	limit := time.Duration(in.config.Current().Timeout) * time.Second
	if limit == 0 {
		return
	}
	for _, c := range in.clients.unordered() {
		if seen := c.seen(); !seen.Suspended && !c.isSubscriber() && !c.isMonitor() && !c.isReplica() && !c.primary && now-seen.LastActive > limit {
			in.logger.Debug("Closed an idle client", "addr", c.Addr)
			in.expel(c)
		}
	}
}
