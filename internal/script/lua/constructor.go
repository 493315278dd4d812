package lua

import (
	"math/bits"

	"github.com/yuin/gopher-lua/ast"
)

const (
	// batchArguments is about how many values of a constructor are evaluated
	// before they are stored. They take registers, of which a function has 200.
	batchArguments = 16
	// itemsPerFlush is how many list items Lua stores at once. Until then they
	// win over fields with the same keys.
	itemsPerFlush = 50
)

// A blueprint is a table constructor.
type blueprint struct {
	batches       [][]entry
	items, fields int  // without the values of a final call
	open          bool // it ends in a call or "..."
}

// An entry is an item or a field. What is not a constant is Go's nil, and comes as an argument.
type entry struct {
	key, value Value
	isItem     bool
	items      int // before it
}

// constructor becomes a call that makes the table, with the first batch of
// values. While there are more batches, a call returns a function for the next.
func (p *parser) constructor() ast.Expr {
	line, layout := p.line, &blueprint{batches: [][]entry{nil}}
	p.expect("{")
	call := p.apply(p.state.newOperator(layout.build), 0)
	argument := func(e *expression) Value {
		if node := p.value(e); e.constant == nil {
			call.Args = append(call.Args, node)
		}
		return e.constant
	}
	batches, mayFail := 0, false
	for more := true; more && p.token.kind != "}"; {
		if len(call.Args) >= batchArguments {
			call = &ast.FuncCallExpr{Func: at(p.site(p.lastLine), call), AdjustRet: true}
			layout.batches = append(layout.batches, nil)
			batches++
		}
		next := entry{items: layout.items}
		if key := p.fieldKey(); key != nil {
			next.key = argument(key)
			mayFail = mayFail || next.key == nil || keyProblem(next.key) != ""
			next.value = argument(p.expression())
			layout.fields++
			more = p.accept(",") || p.accept(";")
		} else {
			item := p.expression()
			more = p.accept(",") || p.accept(";")
			if item.isOpen() && p.token.kind == "}" {
				call.Args, layout.open = append(call.Args, item.node), true
				break
			}
			next.isItem, next.value = true, argument(item)
			layout.items++
		}
		layout.batches[batches] = append(layout.batches[batches], next)
	}
	for range batches {
		p.grow()
	}
	if call.SetLine(p.site(p.lastLine)); batches == 0 && !mayFail {
		p.planCall(call, layout.start, nil)
	}
	p.expectClosing("}", "{", line)
	return call
}

// fieldKey parses a field up to its value. For a list item it returns nil.
func (p *parser) fieldKey() (key *expression) {
	switch {
	case p.token.kind == "[":
		key = p.bracketed()
	case p.token.kind == nameToken && p.lookAhead() == "=":
		key = literal(String(p.name()))
	default:
		return nil
	}
	p.expect("=")
	return key
}

// roundSize rounds up to four significant bits, as Lua's instruction for a new table does.
func roundSize(n int) int {
	shift := max(bits.Len(uint(n))-4, 0)
	return (n + 1<<shift - 1) >> shift << shift
}

// start makes the table, with the first batch.
func (b *blueprint) start(s *State, args []Value) Value {
	t := s.NewTable(roundSize(b.items), roundSize(b.fields))
	b.fill(s, t, 0, args)
	return t
}

func (b *blueprint) build(s *State) int {
	t := s.Apply(b.start).(*Table)
	if len(b.batches) == 1 {
		return s.Return(t)
	}
	batch := 0
	var rest *Function
	rest = s.newOperator(func(s *State) int {
		batch++
		s.Apply(func(s *State, args []Value) Value { b.fill(s, t, batch, args); return t })
		if batch == len(b.batches)-1 {
			return s.Return(t)
		}
		return s.Return(rest)
	})
	return s.Return(s.holding(rest, t))
}

func (b *blueprint) fill(s *State, t *Table, batch int, args []Value) {
	used := 0
	take := func(constant Value) Value {
		if constant != nil {
			return constant
		}
		used++
		return args[used-1]
	}
	s.Spend(len(b.batches[batch]))
	for _, e := range b.batches[batch] {
		if e.isItem {
			t.SetAt(e.items+1, s.stored(take(e.value)))
			continue
		}
		key, v := take(e.key), take(e.value)
		if i, ok := arrayIndex(key); ok && i <= e.items && i > e.items/itemsPerFlush*itemsPerFlush {
			continue
		}
		s.checkKey(key)
		t.Set(key, v)
	}
	if !b.open || batch < len(b.batches)-1 {
		return
	}
	extra := len(args) - used
	if b.items+extra > len(t.array) {
		t.resize(b.items+extra, len(t.nodes))
	}
	for i := range extra {
		t.array[b.items+i] = s.stored(take(nil))
	}
}
