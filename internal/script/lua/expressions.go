package lua

import "github.com/yuin/gopher-lua/ast"

// An expression is parsed, but may have no tree yet: that depends on whether it
// is read or assigned, and Lua gives an operation the line where that is known.
type expression struct {
	form       form
	node       ast.Expr
	constant   Value    // if its value is known
	guess      Value    // its likely value, if that is not known
	name       variable // for errors
	local      *localVariable
	table, key *expression
	callee     Value // if it is a constant
	calls      int   // parsed before a variable

	isLiteral bool // Lua too takes it for a constant
	isLength  bool
	isChain   bool // of concatenations
}

type form int

const (
	valueForm form = iota
	variableForm
	indexForm
	callForm
	dotsForm
)

func literal(v Value) *expression        { return &expression{constant: v, isLiteral: true} }
func computed(node ast.Expr) *expression { return &expression{node: node} }

// value returns the tree for e's one value. After it, e can only be read.
func (p *parser) value(e *expression) ast.Expr {
	switch {
	case e.form == indexForm:
		p.read(e)
	case e.node == nil && e.constant == nil:
		e.node = p.applyQuickly(p.operator(getGlobal), globalGetter(e.name.name), p.site(p.lastLine), p.constant(String(e.name.name)))
	}
	if e.node == nil {
		if e.isLiteral {
			e.constant = p.intern(e.constant)
		}
		e.node = p.constant(e.constant)
	}
	e.form, e.callee = valueForm, nil
	return single(e.node)
}

// read gives an indexing its tree, or its value if that is already known.
func (p *parser) read(e *expression) {
	table, key := e.table, e.key.constant
	if t, ok := table.constant.(*Table); ok && t.frozen && t != p.state.globals && key != nil {
		if e.constant = t.get(key); e.constant != nil {
			return
		}
	}
	site := p.site(p.lastLine, table.name)
	name, isField := key.(String)
	if !isField || len(name) > longText {
		e.node = p.applyBinary(getIndex, site, table, e.key)
		return
	}
	e.node = p.applyQuickly(p.operator(getIndex), fieldGetter(name), site, p.value(table), p.value(e.key))
	if t, ok := table.guess.(*Table); ok {
		e.guess = t.Field(string(name))
	}
}

// values returns the tree for all of e's values, as at the end of a list.
func (p *parser) values(e *expression) ast.Expr {
	if e.isOpen() {
		return e.node
	}
	return p.value(e)
}

func (e *expression) isOpen() bool { return e.form == callForm || e.form == dotsForm }

func (p *parser) expressions() []ast.Expr {
	list, last := p.expressionsButLast()
	return append(list, p.values(last))
}

func (p *parser) expressionsButLast() (list []ast.Expr, last *expression) {
	for last = p.expression(); p.accept(","); last = p.expression() {
		list = append(list, p.value(last))
	}
	return list, last
}

func (p *parser) simple() *expression {
	var e *expression
	switch p.token.kind {
	case numberToken, stringToken:
		e = literal(p.token.value)
	case "nil":
		e = literal(Nil)
	case "true", "false":
		e = literal(Bool(p.token.kind == "true"))
	case "...":
		if !p.scope.variadic {
			p.unexpected("cannot use '...' outside a vararg function")
		}
		p.scope.usesDots = true
		e = &expression{form: dotsForm, node: &ast.Comma3Expr{}}
	case "{":
		return computed(p.constructor())
	case "function":
		p.next()
		return p.closure(p.function(false, p.line))
	default:
		return p.suffixed()
	}
	p.next()
	return e
}

func (p *parser) variable(name string) *expression {
	v, kind := p.resolve(p.scope, name)
	e := &expression{form: variableForm, name: variable{kind, name}, calls: p.calls}
	if kind == global {
		e.constant, e.guess = p.state.bound[name], p.state.globals.Field(name)
	} else if e.local, e.constant, e.guess = v, v.constant, v.guess; v.hasRegister() {
		e.node = identifier(v.alias)
	}
	return e
}

func (p *parser) prefix() *expression {
	if p.token.kind == nameToken {
		return p.variable(p.name())
	}
	line := p.line
	if !p.accept("(") {
		p.unexpected("unexpected symbol")
	}
	e := p.expression()
	p.expectClosing(")", "(", line)
	if !e.isLiteral {
		p.value(e)
	}
	return e
}

func (p *parser) suffixed() *expression {
	for e := p.prefix(); ; p.grow() {
		switch p.token.kind {
		case ".":
			e = p.dotted(e)
		case "[":
			p.value(e)
			e = indexing(e, p.bracketed())
		case ":":
			p.next()
			name := p.name()
			p.showConstant(String(":" + name))
			e = p.call(&ast.FuncCallExpr{Receiver: p.value(e), Method: name}, variable{method, name}, e.name)
		case "(", "{", stringToken:
			callee, call := e, &ast.FuncCallExpr{Func: p.value(e)}
			e = p.call(call, e.name)
			if e.callee = callee.constant; e.callee != nil {
				p.planCall(call, p.state.shortcuts[e.callee], nil)
			} else {
				p.planCall(call, p.state.shortcuts[callee.guess], callee.guess)
			}
		default:
			return e
		}
	}
}

func (p *parser) dotted(table *expression) *expression {
	p.value(table)
	p.next()
	return indexing(table, literal(String(p.name())))
}

func (p *parser) bracketed() *expression {
	p.next()
	key := p.expression()
	p.value(key)
	p.expect("]")
	return key
}

func indexing(table, key *expression) *expression {
	name := variable{field, "?"}
	if text, ok := key.constant.(String); ok && key.isLiteral {
		name.name = beforeNUL(string(text))
	}
	return &expression{form: indexForm, table: table, key: key, name: name}
}

// call parses arguments. Its operands are the callee and, for a method, the object.
func (p *parser) call(node *ast.FuncCallExpr, operands ...variable) *expression {
	line := p.line
	switch p.token.kind {
	case "(":
		if line != p.lastLine {
			p.unexpected("ambiguous syntax (function call x new statement)")
		}
		if p.next(); !p.accept(")") {
			list, last := p.expressionsButLast()
			p.expectClosing(")", "(", line)
			node.Args = append(list, p.values(last))
		}
	case "{":
		node.Args = []ast.Expr{p.constructor()}
	case stringToken:
		node.Args = []ast.Expr{p.constant(p.token.value)}
		p.next()
	default:
		p.unexpected("function arguments expected")
	}
	p.calls++
	return &expression{form: callForm, node: at(p.callSite(line, operands...), node)}
}
