package lua

import (
	"errors"
	"time"
)

// DefaultMemoryBytes is the usual limit on what a script can reach.
const DefaultMemoryBytes = 256 << 20

// ErrMemory is the Cause of a run that passed its limit on memory.
var ErrMemory = errors.New("script exceeded its memory limit")

// hookSteps is the work between two calls of the hook. A step is an
// instruction, or a few nanoseconds of a library function.
const hookSteps = 4096

// What things are taken to cost, in bytes.
const (
	slotBytes      = 16
	nodeBytes      = 40
	stringBytes    = 24 // besides the text
	tableBytes     = 128
	threadBytes    = 32 << 10
	stackSlotBytes = 64 // with a share of its call's frame
)

// A meter counts a State's work and allocation.
type meter struct {
	fuel          int // steps until the hook is due
	credit        int // bytes until a census is due
	largest       int // of the run's allocations
	limit         int
	hook          func() error
	running       bool
	uninterrupted bool
	aborted       *Error
}

func newMeter(options Options) meter {
	if options.MemoryBytes == 0 {
		options.MemoryBytes = DefaultMemoryBytes
	}
	return meter{hook: options.Hook, limit: options.MemoryBytes, credit: options.MemoryBytes}
}

func (m *meter) startRun() {
	m.aborted = nil
	m.refuel()
}

// refuel gives fewer steps while there may be huge strings, since the machine
// compares two of them in one instruction.
func (m *meter) refuel() { m.fuel = hookSteps / (1 + m.largest>>16) }

// Spend accounts for work that a Func does, in steps of a few nanoseconds. It
// may call the hook, and so may not return.
func (s *State) Spend(steps int) {
	if s.fuel -= steps; s.fuel < 0 {
		s.poll()
	}
}

func (s *State) poll() {
	if !s.running || s.uninterrupted {
		return
	}
	s.refuel()
	if s.hook != nil {
		if err := s.hook(); err != nil {
			s.Abort(err)
		}
	}
}

// Charge accounts for memory that a Func is about to allocate, and for the work
// of filling it. It does not return if the script is over its limit, or the hook
// ends it. Outside a run it only counts. NewTable, NewString and a table's
// growth charge for themselves.
func (s *State) Charge(bytes int) {
	s.largest = max(s.largest, bytes)
	s.credit -= bytes
	s.Spend(bytes >> 5)
}

// ticker is a State as a context. The machine asks for Done before every
// instruction, which is the only periodic call that it makes.
type ticker State

func (t *ticker) Done() <-chan struct{} {
	(*State)(t).Spend(1)
	return nil
}

func (*ticker) Deadline() (time.Time, bool) { return time.Time{}, false }
func (*ticker) Err() error                  { return nil }
func (*ticker) Value(any) any               { return nil }
