package lua

import (
	"math/bits"

	vm "github.com/yuin/gopher-lua"
)

const (
	// longFunction is the number of instructions above which a function must not run unmetered after a call.
	longFunction = 256
	// comparedPerStep is how many bytes of two strings the machine compares in a step.
	comparedPerStep = 8
	// longText is the length above which comparing with a constant, or looking it up, is work to be metered.
	longText = 256
)

// A tick is a trap that pays for the instructions which follow it.
type tick struct {
	state    *State
	steps    int
	compared int // the place on the stack of an operand that may be a string of any length, or 0
}

func (*tick) String() string { return "tick" }

func (t *tick) Type() vm.LValueType {
	steps := t.steps
	if t.compared > 0 {
		text, _ := t.state.l.Get(t.compared).(String)
		steps += len(text) / comparedPerStep
	}
	t.state.Spend(steps)
	return declined
}

// placeTicks bounds the work between two ticks. Each loop has one already.
func (l *linker) placeTicks() {
	isLong, first := len(l.code) > longFunction, l.code[0]
	for i, in := range l.code {
		switch opcode := in.opcode(); {
		case in.mayCallLua():
			first.steps = max(first.steps, len(l.code))
			// Between a call and what takes all its results there must be nothing.
			if next := l.code[i+1]; isLong && in.c() > 0 && next.opcode() != vm.OP_RETURN {
				next.steps = max(next.steps, longFunction/8)
			}
		case opcode == vm.OP_EQ || opcode == vm.OP_LT || opcode == vm.OP_LE:
			l.meterComparison(in)
		}
	}
	if isLong {
		first.steps = max(first.steps, len(l.code))
	}
	shared := map[tick]*tick{}
	for i, in := range l.code {
		if in.steps == 0 {
			continue
		}
		if c := nextShortcut(l.code[i:]); c != nil && in.compared == 0 {
			c.steps += in.steps
			continue
		}
		// Rounding leaves few different ones, so that they fit among the constants that an instruction can name.
		t := tick{l.state, 1 << min(bits.Len(uint(in.steps))-1, hookBits+1), in.compared}
		if shared[t] == nil {
			shared[t] = &t
		}
		in.tick = shared[t]
		l.keepNear(in.tick)
	}
}

// nextShortcut returns one that some code is sure to come to, after a few instructions that only load registers.
func nextShortcut(code []*instruction) *shortcut {
	for _, in := range code[:min(len(code), maxShortcutArgs)] {
		opcode := in.opcode()
		loads := opcode == vm.OP_MOVE || opcode == vm.OP_LOADK || opcode == vm.OP_GETUPVAL || opcode == vm.OP_LOADBOOL && in.c() == 0
		if !loads {
			return in.shortcut
		}
	}
	return nil
}

// mayCallLua is true too of a call whose shortcut rests on a guess, since the guess may be wrong.
func (in *instruction) mayCallLua() bool {
	return in.isCall() && (in.shortcut == nil || in.shortcut.callee != nil)
}

// meterComparison pays by the length of one operand, which bounds the work.
func (l *linker) meterComparison(in *instruction) {
	left, right := l.operand(in.b()), l.operand(in.c())
	if right.constant != nil {
		left = right
	}
	if left.constant == nil {
		in.steps, in.compared = max(in.steps, 1), left.register+1
	} else if text, _ := left.constant.(String); len(text) > longText {
		in.steps = max(in.steps, len(text)/comparedPerStep)
	}
}
