package lua

import "errors"

// DefaultMemoryBytes is the usual limit on what a script can reach.
const DefaultMemoryBytes = 256 << 20

// ErrMemory is the Cause of a run that passed its limit on memory.
var ErrMemory = errors.New("script exceeded its memory limit")

// hookSteps is the work between two calls of the hook. A step is an
// instruction, or a few nanoseconds of a library function.
const (
	hookBits  = 12
	hookSteps = 1 << hookBits
)

// What things are taken to cost, in bytes.
const (
	slotBytes        = 16
	nodeBytes        = 40
	stringBytes      = 24 // besides the text
	numberBytes      = 8
	numberBlockBytes = 256
	tableBytes       = 128
	closureBytes     = 128
	upvalueBytes     = 56
	threadBytes      = 32 << 10
	stackSlotBytes   = 64 // with a share of its call's frame
)

// A meter counts a State's work and allocation.
type meter struct {
	fuel          int // steps until the hook is due
	credit        int // bytes until a census is due
	allowance     int // what credit was after the last census
	live          int // what that census found
	held          int // by unfinished buffers
	burst         int // charged by the running Func, and perhaps out of a census's sight
	censuses      uint32
	limit         int // for this run, once it is sized
	mostLimit     int
	sized         bool
	room          func() int
	hook          func() error
	running       bool
	uninterrupted bool
	aborted       *Error
}

func newMeter(options Options) meter {
	if options.MemoryBytes == 0 {
		options.MemoryBytes = DefaultMemoryBytes
	}
	return meter{hook: options.Hook, room: options.Room, mostLimit: options.MemoryBytes,
		limit: options.MemoryBytes, credit: options.MemoryBytes, allowance: options.MemoryBytes}
}

func (m *meter) startRun() {
	m.aborted, m.held, m.sized, m.fuel = nil, 0, false, hookSteps
}

// MemoryLimit returns what the running script may reach.
func (m *meter) MemoryLimit() int {
	if !m.sized && m.room != nil {
		change := min(m.room(), m.mostLimit) - m.limit
		m.sized, m.limit, m.credit, m.allowance = true, m.limit+change, m.credit+change, m.allowance+change
	}
	return m.limit
}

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
	s.fuel = hookSteps
	s.MemoryLimit()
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
	s.burst += bytes
	s.Spend(bytes >> 5) // which may lower the limit
	if s.credit -= bytes; s.credit < 0 && s.running && !s.uninterrupted {
		s.audit(s.burst)
	}
}

// audit takes a census, and ends the run if that and some unseen bytes are over
// the limit. Otherwise the next is due when the limit could have been reached,
// but not so soon that a script near it does nothing else.
func (s *State) audit(unseen int) {
	s.arena.abandon()
	s.live = s.takeCensus()
	used := s.live + s.held + unseen
	if used > s.MemoryLimit() {
		s.credit, s.allowance = s.limit/8, s.limit/8
		s.Abort(ErrMemory)
	}
	s.allowance = max(s.limit-used, s.limit/8)
	s.credit = s.allowance
	s.Spend(s.live >> 5)
}
