package lua

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"
)

func (p *parser) atBlockEnd() bool {
	switch p.token.kind {
	case "else", "elseif", "end", "until", endToken:
		return true
	}
	return false
}

// statements parses to the end of a block, and leaves its locals in scope.
func (p *parser) statements() (list []ast.Stmt) {
	p.descend()
	for last := false; !last && !p.atBlockEnd(); p.accept(";") {
		last = p.token.kind == "return" || p.token.kind == "break"
		done := p.measure()
		list = append(list, p.statement()...)
		done()
	}
	p.levels--
	return list
}

func (p *parser) block() []ast.Stmt {
	outer := len(p.scope.locals)
	list := p.statements()
	p.scope.locals = p.scope.locals[:outer]
	return list
}

func (p *parser) statement() []ast.Stmt {
	line := p.line
	var one ast.Stmt
	switch p.token.kind {
	case "if":
		one = p.ifStatement()
		p.expectClosing("end", "if", line)
	case "while", "repeat", "for":
		one = p.loopStatement(line)
	case "do":
		p.next()
		one = do(p.block()...)
		p.expectClosing("end", "do", line)
	case "function":
		one = p.functionStatement(line)
	case "local":
		if p.next(); p.accept("function") {
			return p.localFunction()
		}
		one = p.localStatement()
	case "return":
		var results []ast.Expr
		if p.next(); !p.atBlockEnd() && p.token.kind != ";" {
			results = p.results()
		}
		one = at(p.site(p.lastLine), &ast.ReturnStmt{Exprs: results})
	case "break":
		if p.next(); p.scope.loop == nil {
			p.unexpected("no loop to break")
		}
		p.scope.loop.hasBreak = true
		// The machine's compiler garbles a jump back to a jump, so no loop may start with one.
		one = do(declaration([]string{p.newAlias()}), &ast.BreakStmt{})
	default:
		target := p.suffixed()
		if target.form == callForm {
			return []ast.Stmt{&ast.FuncCallStmt{Expr: target.node}}
		}
		one = p.assignment(target)
	}
	return []ast.Stmt{one}
}

// results makes no tail call of yield, which to the script is a Go function and so keeps its caller's line.
func (p *parser) results() []ast.Expr {
	list, last := p.expressionsButLast()
	if last.callee == p.state.yield && last.callee != nil {
		return append(list, multiple(p.apply(p.operator(passValues), 0, p.values(last))))
	}
	return append(list, p.values(last))
}

func (p *parser) ifStatement() ast.Stmt {
	first := &ast.IfStmt{}
	for branch := first; ; {
		p.next()
		branch.Condition = p.condition()
		p.expect("then")
		branch.Then = p.block()
		if p.token.kind != "elseif" {
			if p.accept("else") {
				branch.Else = p.block()
			}
			return first
		}
		p.grow()
		following := &ast.IfStmt{}
		branch.Else, branch = []ast.Stmt{following}, following
	}
}

// condition parses an expression whose code must not start with a jump.
func (p *parser) condition() ast.Expr {
	e := p.expression()
	node := p.value(e)
	if e.constant != nil && !IsTrue(e.constant) {
		return &ast.RelationalOpExpr{Operator: "~=", Lhs: node, Rhs: node}
	}
	return node
}

func (p *parser) functionStatement(line int) ast.Stmt {
	p.next()
	target := p.variable(p.name())
	isMethod := false
	for !isMethod && (p.token.kind == "." || p.token.kind == ":") {
		isMethod = p.token.kind == ":"
		target = p.dotted(target)
	}
	return p.store(target, p.value(p.closure(p.function(isMethod, line))), line)
}

func (p *parser) localFunction() []ast.Stmt {
	v := p.newLocal(p.name(), 0)
	names := p.declare(v)
	f := p.function(false, p.line)
	if p.bind(v, f) {
		return nil
	}
	list := []ast.Stmt{declaration(names, p.value(f))}
	if p.mayRepeat() {
		list = append(list, &ast.FuncCallStmt{Expr: p.apply(p.operator(chargeClosure), p.site(p.lastLine))})
	}
	return list
}

// closure charges for a function each time that it is made, if that can be often.
func (p *parser) closure(f *expression) *expression {
	if p.mayRepeat() {
		return computed(p.apply(p.operator(chargeClosure), p.site(p.lastLine), f.node))
	}
	return f
}

func (p *parser) mayRepeat() bool {
	return p.scope.outer != nil || p.scope.loop != nil || p.state.running
}

func (p *parser) localStatement() ast.Stmt {
	variables := []*localVariable{p.newLocal(p.name(), 0)}
	for p.accept(",") {
		variables = append(variables, p.newLocal(p.name(), len(variables)))
	}
	var values []ast.Expr
	if p.accept("=") {
		list, last := p.expressionsButLast()
		if values = append(list, p.values(last)); len(variables) == 1 && len(values) == 1 && p.bind(variables[0], last) {
			p.declare(variables...)
			return do()
		}
	}
	return declaration(p.declare(variables...), values...)
}

// bind makes a constant of a local that only ever names a known function or table, as in "local call = redis.call".
func (p *parser) bind(v *localVariable, e *expression) bool {
	switch e.constant.(type) {
	case *Function, *Table:
		if !p.assigned[v.number] {
			v.constant = e.constant
		}
	}
	v.guess = e.guess
	return !v.hasRegister()
}

func (p *parser) assignment(first *expression) ast.Stmt {
	targets := []*expression{first}
	for {
		if last := targets[len(targets)-1]; last.form != variableForm && last.form != indexForm {
			p.unexpected("syntax error")
		}
		if !p.accept(",") {
			break
		}
		p.checkLimit(p.scope, len(targets), maxNesting-p.levels, "variables in assignment")
		targets = append(targets, p.suffixed())
	}
	p.expect("=")
	calls := p.calls
	values := p.expressions()
	if len(targets) == 1 && len(values) == 1 && (first.form == variableForm || p.calls == calls) {
		return p.store(first, single(values[0]), p.lastLine)
	}

	// Everything is evaluated into temporaries first, and then stored from right to left.
	// But a local that is indexed, or is a key, is read last, unless it is itself a target.
	var list []ast.Stmt
	hold := func(e *expression) {
		isTarget := slices.ContainsFunc(targets, func(target *expression) bool { return target.name == e.name })
		if e.constant == nil && (e.name.kind != local || isTarget) {
			alias := p.newAlias()
			list = append(list, declaration([]string{alias}, p.value(e)))
			e.node, e.form = identifier(alias), valueForm
		}
	}
	aliases := make([]string, len(targets))
	for i, target := range targets {
		if aliases[i] = p.newAlias(); target.form == indexForm {
			hold(target.table)
			hold(target.key)
		}
	}
	list = append(list, declaration(aliases, values...))
	for i := len(targets) - 1; i >= 0; i-- {
		list = append(list, p.store(targets[i], identifier(aliases[i]), p.lastLine))
	}
	return do(list...)
}

func (p *parser) store(target *expression, v ast.Expr, line int) ast.Stmt {
	var call ast.Expr
	switch {
	case target.form == indexForm:
		site := p.site(line, target.table.name)
		run := quickSet
		if name, ok := target.key.constant.(String); ok && len(name) <= longText {
			run = fieldSetter(name)
		}
		call = p.applyQuickly(p.operator(setIndex), run, site, p.value(target.table), p.value(target.key), v)
	case target.name.kind == global:
		call = p.apply(p.operator(setGlobal), p.site(line), p.constant(String(target.name.name)), v)
	default:
		p.assigned[target.local.number], p.misjudged = true, p.misjudged || !target.local.hasRegister()
		return p.assignLocal(target.local.alias, v)
	}
	return &ast.FuncCallStmt{Expr: call}
}

// assignLocal goes through a temporary for the values that the machine's
// compiler would build in the variable itself, over its neighbours or not at all.
func (p *parser) assignLocal(alias string, v ast.Expr) ast.Stmt {
	assign := &ast.AssignStmt{Lhs: []ast.Expr{identifier(alias)}, Rhs: []ast.Expr{v}}
	switch v.(type) {
	case *ast.FuncCallExpr, *ast.LogicalOpExpr, *ast.Comma3Expr:
		temporary := p.newAlias()
		assign.Rhs[0] = identifier(temporary)
		return do(declaration([]string{temporary}, v), assign)
	}
	return assign
}
