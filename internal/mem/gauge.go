package mem

import (
	"math"
	"sync/atomic"
)

// gauge is a running total with a mark. It moves a batch of blocks or a run of pages at a time.
type gauge struct{ bytes, mark atomic.Int64 }

func (g *gauge) passed() bool { return g.bytes.Load() > g.mark.Load() }

func (h *Heap) count(g *gauge, bytes int) {
	if g.bytes.Add(int64(bytes)) > g.mark.Load() && !h.alarm.Load() {
		h.alarm.Store(true)
	}
}

// NoMark is a mark that is never passed. A new heap has two.
const NoMark = math.MaxInt

// UsedBytes is Stats.Used less OrphanedBytes, without a lock.
func (h *Heap) UsedBytes() int { return int(h.used.bytes.Load()) }

// HeldBytes is Stats.Active and Stats.Retained together, without a lock.
func (h *Heap) HeldBytes() int { return int(h.held.bytes.Load()) }

// SetMarks says above which UsedBytes or HeldBytes the alarm is raised.
func (h *Heap) SetMarks(used, held int) {
	h.used.mark.Store(int64(used))
	h.held.mark.Store(int64(held))
	h.Rearm()
}

// Alarmed reports whether a mark has been passed since the last Rearm. It reads a word that is seldom written.
func (h *Heap) Alarmed() bool { return h.alarm.Load() }

// Rearm lowers the alarm, unless a mark is still passed.
func (h *Heap) Rearm() {
	// The second look catches a mark that was passed while the alarm was being lowered.
	if !h.used.passed() && !h.held.passed() {
		h.alarm.Store(false)
	}
	if (h.used.passed() || h.held.passed()) && !h.alarm.Load() {
		h.alarm.Store(true)
	}
}
