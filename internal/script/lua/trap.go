package lua

import (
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
// Errorf, Arg, Push or Call. The slice is valid until it returns, and may be the stack itself.
type Shortcut func(s *State, args []Value) Value

const maxShortcutArgs = 32

// AddShortcut gives f a Shortcut, for code that is compiled afterwards.
func (s *State) AddShortcut(f Value, run Shortcut) { s.shortcuts[f] = run }

// Apply runs a Shortcut on the running Func's arguments.
func (s *State) Apply(run Shortcut) Value { return run(s, s.thread.registers()) }

// A plan is the Shortcut for the call at a site.
type plan struct {
	call  *ast.FuncCallExpr
	run   Shortcut
	guess Value // the callee, if that is not a constant
}

// A shortcut is a trap that stands in for a call, a sum or the lookup of a method.
type shortcut struct {
	state    *State
	run      Shortcut
	operands []operand
	callee   Value // which must be in the result's register, unless it is Go's nil
	result   int
	ending   ending
	steps    int  // that it pays for, in place of a tick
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
	addsObject // after the result, as the first argument of a method
)

func (*shortcut) String() string { return "shortcut" }

func (c *shortcut) Type() vm.LValueType {
	s := c.state
	s.Spend(c.steps)
	registers := s.thread.registers()
	if c.callee != nil && registers[c.result] != c.callee {
		return declined
	}
	copied := s.operands[:len(c.operands)]
	for i := range copied {
		if o := &c.operands[i]; o.constant != nil {
			copied[i] = o.constant
		} else if o.register < len(registers) {
			copied[i] = registers[o.register]
		} else {
			copied[i] = Nil
		}
	}
	args := copied
	if c.open {
		args = registers[min(c.result+1, len(registers)):]
	}
	s.burst = 0
	v, object := c.run(s, args), s.operands[0]
	for i := len(copied) - 1; i >= 0; i-- { // faster than clear for so few
		copied[i] = nil
	}
	switch {
	case v == nil:
		return declined
	case c.ending == dropsResult:
		s.thread.cut(registers, c.result)
	case c.result >= len(registers):
		s.thread.cut(registers, c.result)
		s.l.Push(v)
	case c.ending == keepsStack:
		registers[c.result] = v
	default:
		registers[c.result] = v
		s.thread.cut(registers, c.result+1)
	}
	if c.ending == addsObject {
		s.l.Push(object)
	}
	return done
}

// cut leaves the running function, which has these registers, with n of them.
func (t *thread) cut(registers []Value, n int) {
	if n > len(registers) {
		t.l.SetTop(n)
		return
	}
	for i := len(registers) - 1; i >= n; i-- {
		registers[i] = nil
	}
	*t.top -= len(registers) - n
}
