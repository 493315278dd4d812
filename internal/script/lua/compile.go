package lua

import (
	"errors"

	vm "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// Compile turns source into a function, which only this State can run. The
// chunk's name is as in Lua: "@user_script" appears in messages as
// "user_script". An error's text is Lua's, position included.
//
// Unless a script is compiling it, each run of the function may reuse the
// closures of the last, if they have no variables of their own.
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
	assigned := map[int]bool{}
	p := s.newParser(name, source, assigned)
	tree := p.mainChunk()
	if p.misjudged {
		p = s.newParser(name, source, assigned)
		tree = p.mainChunk()
	}
	s.Charge(p.bytes)
	for _, h := range p.hoisted {
		h.function.Proto = p.generate(&ast.ReturnStmt{Exprs: []ast.Expr{h.tree}}).FunctionPrototypes[0]
	}
	proto := p.generate(tree...)
	if !p.scope.usesDots {
		proto.IsVarArg = 0
	}
	p.chunk.bytes = p.bytes
	return &Function{Proto: proto}, nil
}

func (s *State) newParser(name, source string, assigned map[int]bool) *parser {
	return &parser{
		lexer:    lexer{chunkName: name, source: source, line: 1},
		state:    s,
		chunk:    &chunk{name: name, sites: []site{{}}},
		plans:    map[int]plan{},
		assigned: assigned,
		levels:   s.nesting,
	}
}

func (p *parser) generate(tree ...ast.Stmt) *vm.FunctionProto {
	proto, err := vm.Compile(tree, "")
	if refusal := (*vm.CompileError)(nil); errors.As(err, &refusal) {
		if refusal.Line > 0 && refusal.Line < len(p.chunk.sites) {
			p.line = p.chunk.sites[refusal.Line].line
		}
		p.fail(tooComplex)
	}
	p.link(proto, p.site(1))
	return proto
}
