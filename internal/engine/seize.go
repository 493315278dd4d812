package engine

// A loop runs short scripts itself, because handing each to a goroutine would cost more than running it. It seizes the
// gate for a run of them, which is brief, so other loops wait for that rather than send their commands off.

// briefNaps bounds that wait to a few milliseconds, in case the holder has lost its core.
const briefNaps = 50

// Seize closes the gate until Yield, unless that would mean waiting for more than another worker's brief hold. The
// worker's transactions must be Short or Alone meanwhile.
func (w *Worker) Seize() bool {
	if w.seized {
		return true
	}
	w.Leave()
	g := &w.engine.gate
	// Those who waited out the last hold go first.
	for spins := 0; g.patient.Load() > 0 && spins < gateSpins; spins++ {
	}
	if !g.tryTurnstile() && !g.waitOut(g.tryTurnstile) {
		return false
	}
	if g.brief.Store(true); g.long.Load() > 0 || !w.engine.shut() {
		g.brief.Store(false)
		<-g.turnstile
		return false
	}
	w.seized, w.now = true, 0
	return true
}

// ForgetTime makes the worker's next transaction read the clock.
func (w *Worker) ForgetTime() { w.now = 0 }

// Linger says that the worker's hold on the gate is no longer brief.
func (w *Worker) Linger() { w.engine.gate.brief.Store(false) }

// Yield opens the gate, if the worker has seized it.
func (w *Worker) Yield() {
	if w.seized {
		w.seized, w.now = false, 0
		w.engine.open()
		w.Linger()
		<-w.engine.gate.turnstile
	}
}

func (g *gate) tryTurnstile() bool {
	if len(g.turnstile) > 0 { // a failed send can take the channel's lock, which makes spinning slow
		return false
	}
	select {
	case g.turnstile <- struct{}{}:
		return true
	default:
		return false
	}
}

// waitOut tries again and again for as long as the gate is held briefly, and a moment longer.
func (g *gate) waitOut(try func() bool) bool {
	g.patient.Add(1)
	defer g.patient.Add(-1)
	for range briefNaps {
		brief := g.brief.Load()
		for range gateSpins {
			if try() {
				return true
			}
		}
		if !brief && !g.brief.Load() {
			break
		}
		nap()
	}
	return false
}
