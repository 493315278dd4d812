package lua

import (
	"math"
	"slices"
	"strconv"

	vm "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// spareConstants is how many of the constants that an instruction can name are kept from shortcuts that only save time.
const spareConstants = 32

// A linker finishes one compiled function.
type linker struct {
	*parser
	code []*instruction
	out  assembler
	near map[Value]int // traps, and nil, among the constants that an instruction can name
}

// link puts the constants in, adds ticks and shortcuts, gives every instruction
// a site, and drops what the machine keeps for its own messages.
func (p *parser) link(proto *vm.FunctionProto, site int) {
	p.checkLength(proto.Code)
	for i, v := range proto.Constants {
		if text, ok := v.(String); ok && text != "" && isDigit(text[0]) {
			index, _ := strconv.Atoi(string(text))
			proto.Constants[i] = p.constants[index]
		}
	}
	l := linker{parser: p, code: p.decode(proto, site), near: map[Value]int{}}
	l.out = assembler{constants: proto.Constants, jumps: map[int]*instruction{}}
	l.keepNear(Nil)
	l.placeShortcuts()
	l.placeTicks()
	l.assemble()
	p.checkLength(l.out.words)
	proto.Code, proto.DbgSourcePositions = slices.Clone(l.out.words), slices.Clone(l.out.sites)
	proto.Constants = slices.Clone(append(l.out.constants, p.chunk))
	proto.DbgLocals, proto.DbgCalls, proto.DbgUpvalues = nil, nil, nil
	proto.IsVarArg &^= vm.VarArgNeedsArg
	for _, inner := range proto.FunctionPrototypes {
		p.link(inner, max(inner.LineDefined, 1))
	}
}

func (p *parser) checkLength(code []uint32) {
	if len(code) > maxInstructions {
		p.fail("control structure too long")
	}
}

func (l *linker) keepNear(v Value) {
	if _, kept := l.near[v]; !kept && len(l.out.constants) < isConstant {
		l.near[v], l.out.constants = isConstant|len(l.out.constants), append(l.out.constants, v)
	}
}

// operand reads the B or the C of an instruction.
func (l *linker) operand(field int) operand {
	if field&isConstant != 0 {
		return operand{constant: l.out.constants[field&^isConstant]}
	}
	return operand{register: field}
}

func (l *linker) placeShortcuts() {
	var loads [maxRegister + 1]*instruction // of the last constant into each register
	for i, in := range l.code {
		hasRoom := len(l.out.constants) < isConstant-spareConstants
		switch plan := l.plans[in.site]; {
		case in.constant != nil:
			loads[in.a()] = in
		case in.opcode() == vm.OP_ADD:
			l.keepSign(in, '+')
		case in.opcode() == vm.OP_SUB:
			l.keepSign(in, '-')
		case in.opcode() == vm.OP_SELF && in.c()&isConstant != 0 && hasRoom:
			l.shortenMethod(in)
		case in.isCall() && plan.run != nil && in.b() <= maxShortcutArgs && in.c() <= 2 && hasRoom:
			l.shortenCall(l.code[:i], in, plan, &loads)
		}
		if in.shortcut != nil {
			in.detour = append(in.detour, instruction{word: in.word, site: in.site})
			l.keepNear(in.shortcut)
		}
	}
}

// keepSign takes a sum or a difference from the machine if it might be -0, which the machine would turn into 0.
func (l *linker) keepSign(in *instruction, symbol byte) {
	left, right, zero := l.operand(in.b()), l.operand(in.c()), math.Copysign(0, -1)
	a, leftKnown := left.constant.(Number)
	b, rightKnown := right.constant.(Number)
	if leftKnown && (a != 0 || !math.Signbit(float64(a))) || rightKnown && (b != 0 || !math.Signbit(calculate(symbol, zero, float64(b)))) {
		return
	}
	in.shortcut = &shortcut{state: l.state, run: arithmeticShortcut(symbol), operands: []operand{left, right}, result: in.a(), ending: keepsStack}
}

func (l *linker) shortenMethod(in *instruction) {
	if name := l.operand(in.c()).constant.(String); len(name) <= longText {
		in.shortcut = &shortcut{state: l.state, run: fieldGetter(name), operands: []operand{{register: in.b()}}, result: in.a(), ending: addsObject}
	}
}

// shortenCall gives a call a shortcut, which reads constants, and locals that come last, without copying them to the stack.
func (l *linker) shortenCall(before []*instruction, call *instruction, plan plan, loads *[maxRegister + 1]*instruction) {
	c := &shortcut{state: l.state, run: plan.run, operands: make([]operand, max(call.b()-1, 0)), result: call.a(), open: call.b() == 0}
	if call.shortcut = c; call.c() == 1 {
		c.ending = dropsResult
	}
	move := func(in *instruction) {
		in.moved, call.detour = true, append(call.detour, instruction{word: in.word, site: in.site, constant: in.constant})
	}
	if plan.guess != nil {
		c.callee = plan.guess
	} else {
		move(loads[call.a()])
	}
	for i, next := len(c.operands)-1, call; i >= 0; i-- {
		register, in := call.a()+1+i, before[len(before)-1]
		if _, isConstant := plan.call.Args[i].(*ast.StringExpr); isConstant {
			in = loads[register]
		} else if in.opcode() != vm.OP_MOVE || in.a() != register || in.b() >= call.a() || next.isTarget {
			c.operands[i].register = register
			continue
		}
		move(in)
		if c.operands[i] = (operand{in.constant, in.b()}); in == before[len(before)-1] {
			next, before = in, before[:len(before)-1]
		}
	}
}

func (l *linker) assemble() {
	for _, in := range l.code {
		if in.pc = len(l.out.words); in.tick != nil {
			l.spring(in.tick, in.site)
		}
		if in.shortcut != nil {
			l.spring(in.shortcut, in.site)
			l.out.jump(in.site, &in.detour[0])
		} else if !in.moved {
			l.out.add(*in)
		}
	}
	for i, in := range l.code {
		if in.shortcut != nil {
			in.detour[0].pc = len(l.out.words)
			for _, step := range in.detour {
				l.out.add(step)
			}
			l.out.jump(in.site, l.code[i+1])
		}
	}
	l.out.resolveJumps()
}

// spring compares a trap with nil, and skips an instruction if it is done.
func (l *linker) spring(trap Value, site int) {
	field := func(v Value, spareRegister int) int {
		if constant, ok := l.near[v]; ok {
			return constant
		}
		l.out.add(instruction{word: encode(vm.OP_LOADK, spareRegister, 0, 0), site: site, constant: v})
		return spareRegister
	}
	l.out.add(instruction{word: encode(vm.OP_EQ, 0, field(trap, maxRegister-1), field(Nil, maxRegister)), site: site})
}
