package lua

import (
	"strconv"

	"github.com/yuin/gopher-lua/ast"
)

// maxOperands bounds a function's method names and constant operands. The
// machine's compiler searches them all for each.
const maxOperands = 10000

// site registers an operation, and returns its index.
func (p *parser) site(line int, operands ...variable) int {
	p.chunk.sites = append(p.chunk.sites, site{line: line, operands: operands})
	return len(p.chunk.sites) - 1
}

func (p *parser) callSite(line int, operands ...variable) int {
	index := p.site(line, operands...)
	p.chunk.sites[index].isCall = true
	return index
}

func at[Node ast.PositionHolder](site int, node Node) Node {
	node.SetLine(site)
	return node
}

// constant returns the tree for any value. The machine's compiler knows only
// literals, and misreads and misfolds numbers. So it is shown an empty string,
// with the value's index negated for a line, and link puts the value in.
func (p *parser) constant(v Value) ast.Expr {
	switch v {
	case Nil:
		return &ast.NilExpr{}
	case True:
		return &ast.TrueExpr{}
	case False:
		return &ast.FalseExpr{}
	}
	p.constants = append(p.constants, v)
	return at(-len(p.constants), &ast.StringExpr{})
}

// operand is value for arithmetic and comparison. Their instructions take a
// constant directly, which loses its line, so there the string holds the index.
func (p *parser) operand(e *expression) ast.Expr {
	node := p.value(e)
	if _, ok := node.(*ast.StringExpr); ok {
		return &ast.StringExpr{Value: p.showConstant(e.constant)}
	}
	return node
}

// showConstant counts a constant that the machine's compiler is to keep, and returns its stand-in.
func (p *parser) showConstant(v Value) string {
	s := p.scope
	if s.operands == nil {
		s.operands = map[Value]string{}
	}
	if s.operands[v] == "" {
		s.operands[v] = strconv.Itoa(len(p.constants))
		p.constants = append(p.constants, v)
		p.checkLimit(s, len(s.operands), maxOperands, "constant operands")
	}
	return s.operands[v]
}

func (p *parser) intern(v Value) Value {
	if v != Number(0) {
		return v
	}
	if p.scope.zero == nil {
		p.scope.zero = v
	}
	return p.scope.zero
}

// apply returns a call of an operator, for one result.
func (p *parser) apply(operator *Function, site int, args ...ast.Expr) *ast.FuncCallExpr {
	return p.applyQuickly(operator, p.state.shortcuts[operator], site, args...)
}

// applyQuickly is apply with a Shortcut that is made for the site.
func (p *parser) applyQuickly(operator *Function, run Shortcut, site int, args ...ast.Expr) *ast.FuncCallExpr {
	call := at(site, &ast.FuncCallExpr{Func: p.constant(operator), Args: args, AdjustRet: true})
	p.planCall(call, run, nil)
	return call
}

func (p *parser) planCall(call *ast.FuncCallExpr, run Shortcut, guess Value) {
	if run != nil {
		p.plans[call.Line()] = plan{call, run, guess}
	}
}

// applyBinary reads a local on the left last, as an instruction would, if the
// right side has a call that might change it.
func (p *parser) applyBinary(kind operatorKind, site int, left, right *expression) ast.Expr {
	if left.name.kind != local || left.calls == p.calls {
		return p.apply(p.operator(kind), site, p.value(left), p.value(right))
	}
	forward := p.state.shortcuts[p.operator(kind)]
	return p.applyQuickly(p.state.reversed(kind), func(s *State, args []Value) Value {
		args[0], args[1] = args[1], args[0]
		return forward(s, args)
	}, site, p.value(right), p.value(left))
}

func (p *parser) operator(kind operatorKind) *Function { return p.state.operators[kind] }

// single cuts a call or "..." to one value.
func single(node ast.Expr) ast.Expr {
	switch node := node.(type) {
	case *ast.FuncCallExpr:
		node.AdjustRet = true
	case *ast.Comma3Expr:
		node.AdjustRet = true
	}
	return node
}

func multiple(call *ast.FuncCallExpr) ast.Expr {
	call.AdjustRet = false
	return call
}

func identifier(alias string) ast.Expr { return &ast.IdentExpr{Value: alias} }

func do(list ...ast.Stmt) ast.Stmt { return &ast.DoBlockStmt{Stmts: list} }

func declaration(aliases []string, values ...ast.Expr) ast.Stmt {
	return &ast.LocalAssignStmt{Names: aliases, Exprs: values}
}
