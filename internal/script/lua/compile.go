package lua

import (
	"errors"
	"slices"
	"strconv"

	vm "github.com/yuin/gopher-lua"
)

// The parts of an instruction that link reads and writes.
const (
	opcodeShift  = 26
	constantMask = 1<<18 - 1
)

// maxInstructions is the longest function in which every jump fits its instruction.
const maxInstructions = constantMask / 2

// Compile turns source into a function, which only this State can run. The
// chunk's name is as in Lua: "@user_script" appears in messages as
// "user_script". An error's text is Lua's, position included.
func (s *State) Compile(name, source string) (f *Function, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case syntaxError:
			err = problem.error
		default:
			panic(problem)
		}
	}()
	p := &parser{
		lexer:     lexer{chunkName: name, source: source, line: 1},
		state:     s,
		chunk:     &chunk{name: name, sites: []site{{}}},
		operators: map[operatorKey]*Function{},
		levels:    s.nesting,
	}
	tree := p.mainChunk()
	s.Charge(p.bytes)
	proto, err := vm.Compile(tree, "")
	if refusal := (*vm.CompileError)(nil); errors.As(err, &refusal) {
		if refusal.Line > 0 && refusal.Line < len(p.chunk.sites) {
			p.line = p.chunk.sites[refusal.Line].line
		}
		p.fail(tooComplex)
	}
	p.link(proto, p.site(1))
	if !p.scope.usesDots {
		proto.IsVarArg = 0
	}
	p.chunk.bytes = p.bytes
	return &Function{Proto: proto}, nil
}

// link finishes a compiled function: it puts the constants in, gives every
// instruction a site, and drops what the machine keeps for its own messages.
func (p *parser) link(proto *vm.FunctionProto, site int) {
	if len(proto.Code) > maxInstructions {
		p.fail("control structure too long")
	}
	constants := proto.Constants
	for i, v := range constants {
		if text, ok := v.(String); ok && text != "" && isDigit(text[0]) {
			index, _ := strconv.Atoi(string(text))
			constants[i] = p.constants[index]
		}
	}
	code, sites := slices.Clone(proto.Code), slices.Clone(proto.DbgSourcePositions)
	for pc, line := range sites {
		if line < 0 && int(code[pc]>>opcodeShift) == vm.OP_LOADK {
			code[pc] = code[pc]&^constantMask | uint32(len(constants))
			constants = append(constants, p.constants[-line-1])
		}
		if line > 0 {
			site = line
		}
		sites[pc] = site
	}
	proto.Code, proto.DbgSourcePositions = code, sites
	proto.Constants = slices.Clone(append(constants, p.chunk))
	proto.DbgLocals, proto.DbgCalls, proto.DbgUpvalues = nil, nil, nil
	proto.IsVarArg &^= vm.VarArgNeedsArg
	for _, inner := range proto.FunctionPrototypes {
		p.link(inner, max(inner.LineDefined, 1))
	}
}
