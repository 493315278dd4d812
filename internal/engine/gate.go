package engine

import (
	"sync"
	"sync/atomic"
)

// gateSpins bounds a worker's wait for the gate to some microseconds, which outlasts a flush or a swap.
const gateSpins = 10000

// gate keeps transactions in Alone mode apart from all others.
type gate struct {
	// turnstile holds a token for whoever closes the gate, from before it waits for long work to end. New long work
	// passes through it, so neither kind starves the other, while short work goes on.
	turnstile chan struct{}
	longSlots chan struct{}
	// Long work that waits for another server can take any time, so a closer outwaits that before it goes to the
	// turnstile, and holds up no one else meanwhile. It does so by taking all of remoteSlots, for which it needs porch.
	remoteSlots, porch chan struct{}
	// closing tells workers not to take their share again.
	closing atomic.Bool
	// brief is set while a loop has seized the gate, and patient counts the workers that spin for it.
	brief   atomic.Bool
	patient atomic.Int32
	long    atomic.Int32 // transactions in Long mode, or parked

	mu             sync.Mutex
	opened, noLong signal
	// stuck is closed while the gate is not worth waiting for.
	stuck chan struct{}
}

func (g *gate) init(maxLong int) {
	g.turnstile, g.longSlots, g.stuck = make(chan struct{}, 1), make(chan struct{}, maxLong), make(chan struct{})
	g.remoteSlots, g.porch = make(chan struct{}, max(maxLong/2, 1)), make(chan struct{}, 1)
}

// enter takes the worker's share of the gate, unless that would mean waiting.
func (w *Worker) enter() bool { return w.tryEnter() || w.engine.gate.waitOut(w.tryEnter) }

func (w *Worker) tryEnter() bool {
	w.entered = !w.engine.gate.closing.Load() && w.share.TryLock()
	return w.entered
}

// Admit waits until a transaction in this mode may begin, and returns the function to call after it.
// It must not be called on a loop, or by a goroutine that holds a Worker.
func (e *Engine) Admit(mode Mode) (release func()) {
	release, _ = e.gate.admit(mode, nil)
	return release
}

// AdmitUnlessStuck is Admit that gives up while the gate is stuck.
func (e *Engine) AdmitUnlessStuck(mode Mode) (release func(), ok bool) {
	if mode == Short {
		return func() {}, true
	}
	return e.gate.admit(mode, e.gate.whenStuck())
}

// AdmitRemote is AdmitUnlessStuck for Long work that waits for another server. That may have half of the places.
func (e *Engine) AdmitRemote() (release func(), ok bool) {
	g := &e.gate
	stuck := g.whenStuck()
	if !acquire(g.remoteSlots, stuck) {
		return nil, false
	}
	releaseLong, ok := g.admit(Long, stuck)
	if !ok {
		<-g.remoteSlots
		return nil, false
	}
	return func() {
		releaseLong()
		<-g.remoteSlots
	}, true
}

// SetStuck says that the transaction that runs alone has taken too long, or has ended. While the gate is stuck, no
// Retry waits for it. Calls must alternate, starting with true.
func (e *Engine) SetStuck(stuck bool) {
	g := &e.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if stuck {
		close(g.stuck)
	} else {
		g.stuck = make(chan struct{})
	}
}

func (g *gate) whenStuck() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.stuck
}

func (g *gate) admit(mode Mode, giveUp <-chan struct{}) (release func(), ok bool) {
	switch mode {
	case Long:
		if !acquire(g.longSlots, giveUp) {
			return nil, false
		}
		if !acquire(g.turnstile, giveUp) {
			<-g.longSlots
			return nil, false
		}
		g.addLong(1)
		<-g.turnstile
		return func() {
			g.addLong(-1)
			<-g.longSlots
		}, true
	case Alone:
		if !g.acquireAfterRemote(giveUp) {
			return nil, false
		}
		g.awaitNoLong()
		return func() { <-g.turnstile }, true
	default:
		return func() {}, true
	}
}

// acquireAfterRemote takes the turnstile once no long work waits for another server.
func (g *gate) acquireAfterRemote(giveUp <-chan struct{}) bool {
	if !acquire(g.porch, giveUp) {
		return false
	}
	taken := 0
	for taken < cap(g.remoteSlots) && acquire(g.remoteSlots, giveUp) {
		taken++
	}
	ok := taken == cap(g.remoteSlots) && acquire(g.turnstile, giveUp)
	for range taken {
		<-g.remoteSlots
	}
	<-g.porch
	return ok
}

func acquire(tokens chan<- struct{}, giveUp <-chan struct{}) bool {
	select {
	case tokens <- struct{}{}:
		return true
	case <-giveUp:
		return false
	}
}

func (g *gate) addLong(n int32) {
	if g.long.Add(n) == 0 {
		g.mu.Lock()
		g.noLong.fire()
		g.mu.Unlock()
	}
}

func (g *gate) awaitNoLong() {
	for g.long.Load() > 0 {
		g.mu.Lock()
		fired, some := g.noLong.channel(), g.long.Load() > 0
		if g.mu.Unlock(); some {
			<-fired
		}
	}
}

// shut waits for every worker to finish its batch. It fails if one of them has parked a transaction meanwhile.
func (e *Engine) shut() bool {
	e.gate.closing.Store(true)
	for _, w := range e.workers {
		w.share.Lock()
	}
	if e.gate.long.Load() > 0 {
		e.open()
		return false
	}
	return true
}

func (e *Engine) open() {
	g := &e.gate
	for _, w := range e.workers {
		w.share.Unlock()
	}
	g.mu.Lock()
	g.closing.Store(false)
	g.opened.fire()
	g.mu.Unlock()
}

func (g *gate) awaitOpen() {
	g.mu.Lock()
	opened, stuck, closed := g.opened.channel(), g.stuck, g.closing.Load()
	if g.mu.Unlock(); closed {
		select {
		case <-opened:
		case <-stuck:
		}
	}
}

// Alone runs work in a transaction that has the whole keyspace to itself. It waits, as Admit does.
func (e *Engine) Alone(work func(*Tx)) {
	defer e.Admit(Alone)()
	tx, _ := e.lone.Begin(Alone, 0, nil)
	work(tx)
	tx.Commit(nil)
	e.lone.Leave()
}
