package lua

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/yuin/gopher-lua/ast"
)

const (
	maxLocals   = 200
	maxUpvalues = 60
	// maxHeight bounds chains such as a+b+c, a.b.c and elseif, which the parser
	// reads in a loop and the machine's compiler by recursion.
	maxHeight = 2000

	// What compiling takes, in bytes.
	tokenBytes    = 200
	functionBytes = 20 << 10
)

// A parser reads Lua 5.1 and builds the syntax tree of an equivalent program
// that the machine compiles and runs correctly.
type parser struct {
	lexer
	state    *State
	token    token
	ahead    *token
	lastLine int // of the last token passed

	chunk     *chunk
	constants []Value
	plans     map[int]plan // by site
	hoisted   []hoistedFunction
	scope     *scope
	levels    int // of nested syntax
	height    int // of the tallest tree so far on this level
	names     int // given to locals
	calls     int // parsed so far
	bytes     int

	// A local is taken for a constant until it is seen to be assigned. Then the source must be parsed again.
	locals    int          // declared so far
	assigned  map[int]bool // by that number
	misjudged bool
}

// A hoistedFunction needs no closure, and is compiled by itself into a constant.
type hoistedFunction struct {
	function *Function
	tree     *ast.FunctionExpr
}

// A scope is a function that is being parsed.
type scope struct {
	outer    *scope
	line     int
	locals   []*localVariable
	upvalues []*localVariable
	operands map[Value]string // constants that the machine's compiler has been shown
	zero     Value            // Lua keeps one constant for 0 and -0, whichever came first
	loop     *loop
	captures int // of locals by inner functions, so far

	variadic, usesDots bool
}

type localVariable struct {
	name   string
	alias  string // in the tree, where no two have the same
	used   bool
	number int
	// It has no register if its value is a constant.
	constant, guess Value
}

func (v *localVariable) hasRegister() bool { return v.constant == nil }

type loop struct{ hasBreak bool }

func (p *parser) next() {
	p.lastLine = p.line
	if p.ahead != nil {
		p.token, p.ahead = *p.ahead, nil
		return
	}
	p.token = p.scan()
	p.reserve(tokenBytes + len(p.token.text))
}

func (p *parser) lookAhead() string {
	ahead := p.scan()
	p.ahead = &ahead
	return ahead.kind
}

func (p *parser) reserve(bytes int) {
	p.state.Spend(bytes / 8)
	if p.bytes += bytes; p.bytes > p.state.limit/2 {
		p.fail("chunk is too large to compile")
	}
}

func (p *parser) unexpected(message string) {
	if p.token.kind == "\x00" {
		p.fail(message)
	}
	p.failNear(message, p.token.text)
}

func (p *parser) accept(kind string) bool {
	found := p.token.kind == kind
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(kind string) {
	if !p.accept(kind) {
		p.unexpected("'" + kind + "' expected")
	}
}

// expectClosing passes the token that closes one on an earlier line.
func (p *parser) expectClosing(kind, opening string, line int) {
	if p.token.kind != kind && line != p.line {
		p.unexpected(fmt.Sprintf("'%s' expected (to close '%s' at line %d)", kind, opening, line))
	}
	p.expect(kind)
}

func (p *parser) name() string {
	name := p.token.text
	p.expect(nameToken)
	return name
}

func (p *parser) descend() {
	if p.levels++; p.levels > maxNesting {
		p.fail("chunk has too many syntax levels")
	}
}

// measure starts a tree. The function that it returns ends it.
func (p *parser) measure() func() {
	siblings := p.height
	p.height = 0
	return func() { p.height = max(p.height, siblings) }
}

// grow puts a node on top of everything in the current tree.
func (p *parser) grow() {
	if p.height++; p.height > maxHeight {
		p.unexpected(tooComplex)
	}
}

const tooComplex = "function or expression too complex"

func (p *parser) checkLimit(s *scope, count, limit int, what string) {
	if count <= limit {
		return
	}
	if s.outer == nil {
		p.fail(fmt.Sprintf("main function has more than %d %s", limit, what))
	}
	p.fail(fmt.Sprintf("function at line %d has more than %d %s", s.line, limit, what))
}

// newLocal makes a variable that is not yet in scope, and nor are others before it.
func (p *parser) newLocal(name string, others int) *localVariable {
	p.checkLimit(p.scope, len(p.scope.locals)+others+1, maxLocals, "local variables")
	p.locals++
	return &localVariable{name: name, alias: p.newAlias(), number: p.locals}
}

func (p *parser) newAlias() string {
	p.names++
	return strconv.Itoa(p.names)
}

// declare brings variables into scope, and returns their aliases.
func (p *parser) declare(variables ...*localVariable) []string {
	p.scope.locals = append(p.scope.locals, variables...)
	aliases := make([]string, len(variables))
	for i, v := range variables {
		aliases[i] = v.alias
	}
	return aliases
}

// resolve finds a local of s or of a function around it.
func (p *parser) resolve(s *scope, name string) (*localVariable, variableKind) {
	if s == nil {
		return nil, global
	}
	for _, v := range slices.Backward(s.locals) {
		if v.name == name {
			v.used = true
			return v, local
		}
	}
	v, kind := p.resolve(s.outer, name)
	if kind == global {
		return nil, global
	}
	if kind == local && v.hasRegister() {
		s.outer.captures++
	}
	if !slices.Contains(s.upvalues, v) {
		s.upvalues = append(s.upvalues, v)
		p.checkLimit(s, len(s.upvalues), maxUpvalues, "upvalues")
	}
	return v, upvalue
}

// function parses parameters and a body.
func (p *parser) function(isMethod bool, line int) *expression {
	p.reserve(functionBytes)
	s := &scope{outer: p.scope, line: line}
	p.scope = s
	parameters := &ast.ParList{}
	p.expect("(")
	if isMethod {
		parameters.Names = p.declare(p.newLocal("self", 0))
	}
	arg := &localVariable{name: "arg", alias: "arg"}
	for more := p.token.kind != ")"; more; more = !s.variadic && p.accept(",") {
		switch {
		case p.token.kind == nameToken:
			parameters.Names = append(parameters.Names, p.declare(p.newLocal(p.name(), 0))...)
		case p.accept("..."):
			s.variadic, parameters.HasVargs = true, true
			p.declare(arg)
		default:
			p.unexpected("<name> or '...' expected")
		}
	}
	p.expect(")")
	body := p.statements()
	if arg.used && !s.usesDots {
		packed := p.apply(p.operator(packArguments), p.site(line), &ast.Comma3Expr{})
		body = append([]ast.Stmt{p.assignLocal(arg.alias, packed)}, body...)
	}
	p.expectClosing("end", "function", line)
	p.scope = s.outer
	tree := at(p.site(line), &ast.FunctionExpr{ParList: parameters, Stmts: body})
	if p.mayRepeat() || slices.ContainsFunc(s.upvalues, (*localVariable).hasRegister) {
		return computed(tree)
	}
	f := new(Function)
	p.hoisted = append(p.hoisted, hoistedFunction{f, tree})
	return &expression{constant: f}
}

func (p *parser) mainChunk() []ast.Stmt {
	p.scope = &scope{variadic: true}
	p.next()
	body := p.statements()
	p.expect(endToken)
	return body
}
