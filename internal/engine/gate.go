package engine

import (
	"sync"
	"sync/atomic"
)

// gateSpins bounds a worker's wait for the gate to some microseconds, which outlasts a flush or a swap.
const gateSpins = 10000

// gate keeps transactions in Alone mode apart from all others.
type gate struct {
	// long is read-locked by long work and locked by whoever closes the gate. The closer thus waits for
	// long work before it stops anyone else.
	long      sync.RWMutex
	longSlots chan struct{}
	// closing tells workers not to take their share again.
	closing atomic.Bool
}

// enter takes the worker's share of the gate, unless that would mean waiting.
func (w *Worker) enter() bool {
	for range gateSpins {
		if !w.engine.gate.closing.Load() && w.share.TryLock() {
			w.entered = true
			return true
		}
	}
	return false
}

// Admit waits until a transaction in this mode may begin, and returns the function to call after it.
// It must not be called on a loop, or by a goroutine that holds a Worker.
func (e *Engine) Admit(mode Mode) (release func()) {
	g := &e.gate
	switch mode {
	case Long:
		g.longSlots <- struct{}{}
		g.long.RLock()
		return func() {
			g.long.RUnlock()
			<-g.longSlots
		}
	case Alone:
		g.long.Lock()
		return g.long.Unlock
	default:
		return func() {}
	}
}

// shut waits for every worker to finish its batch.
func (e *Engine) shut() {
	e.gate.closing.Store(true)
	for _, w := range e.workers {
		w.share.Lock()
	}
}

func (e *Engine) open() {
	for _, w := range e.workers {
		w.share.Unlock()
	}
	e.gate.closing.Store(false)
}

func (g *gate) awaitOpen() {
	if g.closing.Load() {
		g.long.RLock()
		defer g.long.RUnlock()
	}
}
