package lua

import vm "github.com/yuin/gopher-lua"

// The machine's instructions have an opcode and either the fields A, C and B, or A and a wide one.
const (
	opcodeShift = 26
	aShift      = 18
	cShift      = 9
	narrowMask  = 1<<cShift - 1
	wideMask    = 1<<aShift - 1

	// isConstant marks a B or a C that is one of the first constants, and not a register.
	isConstant  = 1 << 8
	maxRegister = 255
	// maxInstructions is the longest function in which every jump fits its instruction.
	maxInstructions = wideMask / 2
)

type word uint32

func encode(opcode, a, b, c int) word { return word(opcode<<opcodeShift | a<<aShift | c<<cShift | b) }

func (w word) opcode() int         { return int(w >> opcodeShift) }
func (w word) a() int              { return int(w>>aShift) & maxRegister }
func (w word) b() int              { return int(w & narrowMask) }
func (w word) c() int              { return int(w >> cShift & narrowMask) }
func (w word) wide() int           { return int(w & wideMask) }
func (w word) withWide(n int) word { return w&^wideMask | word(n) }

func (w word) isJump() bool {
	return w.opcode() == vm.OP_JMP || w.opcode() == vm.OP_FORLOOP || w.opcode() == vm.OP_FORPREP
}

func (w word) isCall() bool { return w.opcode() == vm.OP_CALL || w.opcode() == vm.OP_TAILCALL }

// An instruction is a word that no longer depends on its place, so that others can be put around it.
type instruction struct {
	word
	site     int
	constant Value        // that it loads
	target   *instruction // of a jump
	captures []uint32     // the words after a closure's, which name its upvalues

	isTarget bool
	steps    int // to pay for before it
	compared int // as in a tick
	tick     *tick
	moved    bool // to where it runs only if a shortcut declines
	shortcut *shortcut
	detour   []instruction // for when the shortcut declines
	pc       int           // in the finished code
}

// decode reads a compiled function, and puts the true constants in place of their stand-ins.
func (p *parser) decode(proto *vm.FunctionProto, site int) []*instruction {
	all, code := make([]instruction, len(proto.Code)), make([]*instruction, 0, len(proto.Code))
	for pc := 0; pc < len(all); pc++ {
		in, w, line := &all[pc], word(proto.Code[pc]), proto.DbgSourcePositions[pc]
		if line > 0 {
			site = line
		}
		in.word, in.site, code = w, site, append(code, in)
		switch opcode := w.opcode(); {
		case opcode == vm.OP_LOADK && line < 0:
			in.constant = p.constants[-line-1]
		case opcode == vm.OP_LOADK:
			in.constant = proto.Constants[w.wide()]
		case opcode == vm.OP_MOVEN:
			in.word = encode(vm.OP_MOVE, w.a(), w.b(), 0)
		case opcode == vm.OP_CLOSURE:
			in.captures = proto.Code[pc+1:][:proto.FunctionPrototypes[w.wide()].NumUpvalues]
			pc += len(in.captures)
		case w.isJump():
			to := pc + 1 + w.wide() - maxInstructions
			in.target, all[to].isTarget = &all[to], true
			if to <= pc {
				all[to].steps = pc + 1 - to
			}
		}
	}
	return code
}

// An assembler writes instructions out again.
type assembler struct {
	words     []uint32
	sites     []int
	constants []Value
	jumps     map[int]*instruction // from a pc
	moves     int                  // at the end of words
}

func (a *assembler) add(in instruction) {
	switch pc := len(a.words); {
	case in.constant != nil:
		in.word, a.constants = in.withWide(len(a.constants)), append(a.constants, in.constant)
	case in.target != nil:
		a.jumps[pc] = in.target
	}
	if in.opcode() != vm.OP_MOVE || a.moves > narrowMask {
		a.moves = 0
	}
	if in.opcode() == vm.OP_MOVE {
		if a.moves > 0 { // the first of a run does them all
			first := &a.words[len(a.words)-a.moves]
			*first = uint32(encode(vm.OP_MOVEN, word(*first).a(), word(*first).b(), a.moves))
		}
		a.moves++
	}
	a.words = append(append(a.words, uint32(in.word)), in.captures...)
	for len(a.sites) < len(a.words) {
		a.sites = append(a.sites, in.site)
	}
}

func (a *assembler) jump(site int, to *instruction) {
	a.add(instruction{word: encode(vm.OP_JMP, 0, 0, 0), site: site, target: to})
}

func (a *assembler) resolveJumps() {
	for pc, target := range a.jumps {
		a.words[pc] = uint32(word(a.words[pc]).withWide(target.pc - pc - 1 + maxInstructions))
	}
}
