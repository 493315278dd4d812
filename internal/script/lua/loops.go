package lua

import "github.com/yuin/gopher-lua/ast"

// hiddenLoopLocals is how many locals a for loop has besides its named ones.
const hiddenLoopLocals = 3

func (p *parser) loopStatement(line int) ast.Stmt {
	s, kind, this := p.scope, p.token.kind, &loop{}
	outerLoop, outerLocals, captures := s.loop, len(s.locals), s.captures
	s.loop = this
	p.next()
	var statement ast.Stmt
	switch kind {
	case "while":
		statement = p.whileLoop(line)
	case "repeat":
		body := p.statements()
		p.expectClosing("until", "repeat", line)
		statement = &ast.RepeatStmt{Stmts: body, Condition: p.condition()}
	default:
		statement = p.forLoop()
		p.expectClosing("end", "for", line)
	}
	s.loop, s.locals = outerLoop, s.locals[:outerLocals]
	if this.hasBreak && s.captures > captures {
		return p.closingAfter(statement)
	}
	return statement
}

// closingAfter wraps a loop in a block that closes upvalues as it ends, which
// the machine's break does not always do. A block does so if it has a captured
// local, even one captured by code that never runs.
func (p *parser) closingAfter(statement ast.Stmt) ast.Stmt {
	p.reserve(functionBytes)
	alias := p.newAlias()
	captor := &ast.FunctionExpr{ParList: &ast.ParList{}, Stmts: []ast.Stmt{&ast.ReturnStmt{Exprs: []ast.Expr{identifier(alias)}}}}
	never := &ast.IfStmt{Condition: &ast.FalseExpr{}, Then: []ast.Stmt{p.assignLocal(alias, captor)}}
	return do(declaration([]string{alias}), never, statement)
}

func (p *parser) whileLoop(line int) ast.Stmt {
	statement := &ast.WhileStmt{Condition: p.condition()}
	p.expect("do")
	statement.Stmts = p.block()
	p.expectClosing("end", "while", line)
	return at(p.site(line), statement)
}

func (p *parser) forLoop() ast.Stmt {
	variables := []*localVariable{p.newLocal(p.name(), hiddenLoopLocals)}
	if p.accept("=") {
		return p.numericFor(variables[0])
	}
	if p.token.kind != "," && p.token.kind != "in" {
		p.unexpected("'=' or 'in' expected")
	}
	for p.accept(",") {
		variables = append(variables, p.newLocal(p.name(), hiddenLoopLocals+len(variables)))
	}
	p.expect("in")
	site := p.callSite(p.line, variable{local, "(for generator)"})
	values, last := p.expressionsButLast()
	values = append(values, p.values(last))
	if len(values) > 1 || last.callee != p.state.pairs && last.callee != p.state.ipairs {
		values = []ast.Expr{multiple(p.apply(p.operator(prepareIterator), site, values...))}
	}
	names, body := p.forBody(variables...)
	return at(site, &ast.GenericForStmt{Names: names, Exprs: values, Stmts: body})
}

func (p *parser) numericFor(counter *localVariable) ast.Stmt {
	statement := &ast.NumberForStmt{Init: p.forBound(), Step: p.constant(Number(1))}
	p.expect(",")
	statement.Limit = p.forBound()
	if p.accept(",") {
		statement.Step = p.forBound()
	}
	statement.SetLine(p.site(p.line))
	names, body := p.forBody(counter)
	statement.Name, statement.Stmts = names[0], body
	return statement
}

// forBound parses a bound or a step, which unlike the machine's may be a numeric string.
func (p *parser) forBound() ast.Expr {
	e := p.expression()
	node := p.value(e)
	if _, isNumber := e.constant.(Number); isNumber || e.isLength {
		return node
	}
	return p.apply(p.operator(loopBound), p.site(p.line), node)
}

func (p *parser) forBody(variables ...*localVariable) (names []string, body []ast.Stmt) {
	for range hiddenLoopLocals {
		p.declare(&localVariable{})
	}
	names = p.declare(variables...)
	p.expect("do")
	return names, p.block()
}
