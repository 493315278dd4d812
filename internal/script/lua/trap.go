package lua

import (
	"slices"

	vm "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// A trap is a constant that does some work when it is asked for its type, as the
// machine does in comparing it with nil. That is the one way to reach Go code
// without the cost of a call's frame. No script can get hold of a trap.
const (
	done     = vm.LTNil // so the machine skips an instruction
	declined = vm.LTChannel
)

// A Shortcut does the common case of a function that has one result. For any
// other case it returns Go's nil, having changed nothing, and the function is
// called. It has no stack and no frame: it may use Raise and Abort, but not
// Errorf, Arg, Push or Call. The slice is valid until it returns.
type Shortcut func(s *State, args []Value) Value

const maxShortcutArgs = 32

// AddShortcut gives f a Shortcut, for code that is compiled afterwards.
func (s *State) AddShortcut(f Value, run Shortcut) { s.shortcuts[f] = run }

// Apply runs a Shortcut on the running Func's arguments.
func (s *State) Apply(run Shortcut) Value { return s.runShortcut(run, s.argsAbove(0)) }

func (s *State) argsAbove(skipped int) []Value {
	count := s.Top() - skipped
	args := slices.Grow(s.operands[:0], count)
	for i := range count {
		args = append(args, s.Arg(skipped+i+1))
	}
	return args
}

func (s *State) runShortcut(run Shortcut, args []Value) Value {
	v := run(s, args)
	for i := len(args) - 1; i >= 0; i-- { // faster than clear for so few
		args[i] = nil
	}
	return v
}

// A plan is the Shortcut for the call at a site.
type plan struct {
	call  *ast.FuncCallExpr
	run   Shortcut
	guess Value // the callee, if that is not a constant
}

// A shortcut is a trap that stands in for a call, or for a sum.
type shortcut struct {
	state    *State
	run      Shortcut
	operands []operand
	callee   Value // which must be in the result's register, unless it is Go's nil
	result   int
	ending   ending
	open     bool // its operands are all that is on the stack above the result
}

// An operand is a constant or, if that is Go's nil, a register.
type operand struct {
	constant Value
	register int
}

type ending uint8

const (
	endsStack ending = iota // as a call's result does
	dropsResult
	keepsStack
)

func (*shortcut) String() string { return "shortcut" }

func (c *shortcut) Type() vm.LValueType {
	s := c.state
	l, args := s.l, s.operands[:len(c.operands)]
	if c.callee != nil && l.Get(c.result+1) != c.callee {
		return declined
	}
	for i := range args {
		if o := &c.operands[i]; o.constant != nil {
			args[i] = o.constant
		} else {
			args[i] = l.Get(o.register + 1)
		}
	}
	if c.open {
		args = s.argsAbove(c.result + 1)
	}
	s.burst = 0
	v := s.runShortcut(c.run, args)
	if v == nil {
		return declined
	}
	switch top := l.GetTop(); {
	case top > c.result && (c.ending == keepsStack || c.ending == endsStack && top == c.result+1):
		l.Replace(c.result+1, v)
		return done
	case top != c.result:
		l.SetTop(c.result)
	}
	if c.ending != dropsResult {
		l.Push(v)
	}
	return done
}
