package lua

import (
	"math"
	"strings"

	"github.com/yuin/gopher-lua/ast"
)

const unaryPriority = 8

// priority returns how tightly a binary operator binds on each side, or zeros.
func priority(symbol string) (left, right int) {
	switch symbol {
	case "or":
		return 1, 1
	case "and":
		return 2, 2
	case "==", "~=", "<", "<=", ">", ">=":
		return 3, 3
	case "..":
		return 5, 4
	case "+", "-":
		return 6, 6
	case "*", "/", "%":
		return 7, 7
	case "^":
		return 10, 9
	}
	return 0, 0
}

func (p *parser) expression() *expression { return p.above(0) }

// above parses as far as operators bind more tightly than limit.
func (p *parser) above(limit int) *expression {
	p.descend()
	defer p.measure()()
	var e *expression
	if symbol := p.token.kind; symbol == "not" || symbol == "-" || symbol == "#" {
		p.next()
		e = p.unary(symbol, p.above(unaryPriority))
	} else {
		e = p.simple()
	}
	for {
		symbol := p.token.kind
		left, right := priority(symbol)
		if left <= limit {
			p.levels--
			return e
		}
		p.next()
		if _, waits := e.numeral(); !waits || left < 6 && symbol != "and" {
			p.value(e)
		}
		e = p.binary(symbol, e, p.above(right))
		p.grow()
	}
}

// numeral returns the value of a number that Lua would fold.
func (e *expression) numeral() (float64, bool) {
	n, ok := e.constant.(Number)
	return float64(n), ok && e.isLiteral
}

func (p *parser) unary(symbol string, e *expression) *expression {
	if n, ok := e.numeral(); ok && symbol == "-" {
		return literal(Number(-n))
	}
	if e.isLiteral && symbol == "not" {
		return literal(Bool(!IsTrue(e.constant)))
	}
	node := p.value(e)
	site := p.site(p.lastLine, e.name, e.name)
	switch {
	case symbol == "#":
		return &expression{node: p.apply(p.operator(length), site, node), isLength: true}
	case symbol == "-":
		return computed(at(site, &ast.UnaryMinusOpExpr{Expr: node}))
	case e.constant != nil:
		return &expression{constant: Bool(!IsTrue(e.constant))}
	}
	return computed(&ast.UnaryNotOpExpr{Expr: node})
}

func (p *parser) binary(symbol string, left, right *expression) *expression {
	switch symbol {
	case "and", "or":
		return p.logical(symbol, left, right)
	case "..":
		return p.concatenation(left, right)
	case "+", "-", "*", "/", "%", "^":
		return p.arithmetic(symbol, left, right)
	}
	node := &ast.RelationalOpExpr{Operator: symbol, Lhs: p.operand(left), Rhs: p.operand(right)}
	return computed(at(p.site(p.lastLine), node))
}

func (p *parser) logical(symbol string, left, right *expression) *expression {
	if left.constant == nil {
		return computed(&ast.LogicalOpExpr{Operator: symbol, Lhs: p.value(left), Rhs: p.value(right)})
	}
	// The machine's compiler would make a bare jump of a constant.
	takesRight := IsTrue(left.constant) == (symbol == "and")
	if takesRight && left.isLiteral {
		if !right.isLiteral {
			p.value(right)
		}
		return right
	}
	p.value(left)
	if p.value(right); takesRight {
		left = right
	}
	return &expression{node: left.node, constant: left.constant}
}

func (p *parser) arithmetic(symbol string, left, right *expression) *expression {
	a, leftKnown := left.numeral()
	if b, ok := right.numeral(); ok && leftKnown && (b != 0 || symbol != "/" && symbol != "%") {
		if result := calculate(symbol[0], a, b); !math.IsNaN(result) {
			return literal(Number(result))
		}
	}
	p.value(right)
	site := p.site(p.lastLine, left.name, right.name)
	if i := strings.Index("*/%^", symbol); i >= 0 {
		return computed(p.applyBinary([...]operatorKind{multiply, divide, modulo, power}[i], site, left, right))
	}
	return computed(at(site, &ast.ArithmeticOpExpr{Operator: symbol, Lhs: p.operand(left), Rhs: p.operand(right)}))
}

// concatenation makes one call of a whole chain, which is parsed from the right.
func (p *parser) concatenation(left, right *expression) *expression {
	concat := p.operator(concatenate)
	nodes, names := []ast.Expr{p.value(left)}, []variable{left.name}
	if chain, ok := p.value(right).(*ast.FuncCallExpr); ok && right.isChain {
		nodes, names = append(nodes, chain.Args...), append(names, p.chunk.sites[chain.Line()].operands...)
		p.chunk.sites[chain.Line()].operands = nil
	} else {
		nodes, names = append(nodes, right.node), append(names, right.name)
	}
	return &expression{node: p.apply(concat, p.site(p.lastLine, names...), nodes...), isChain: true}
}
