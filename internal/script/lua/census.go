package lua

import (
	"reflect"

	vm "github.com/yuin/gopher-lua"
)

// sharedStringLen is the length from which a string that is referred to many times counts once.
const sharedStringLen = 128

// A census adds up the memory that the running script can reach. Go's collector
// does the freeing, but cannot say how much of what is left belongs to one script.
type census struct {
	state   *State
	stamp   *vm.LTable // in the Env of each Lua function that has been seen
	pending []Value
	strings map[uintptr]bool
	bytes   int
}

func (s *State) takeCensus() int {
	s.censuses++
	c := census{state: s, stamp: new(vm.LTable), strings: map[uintptr]bool{}}
	c.add(s.globals)
	for t := s.thread; t != nil; t = t.waiter {
		c.addThread(t)
	}
	for len(c.pending) > 0 {
		v := c.pending[len(c.pending)-1]
		c.pending = c.pending[:len(c.pending)-1]
		c.expand(v)
	}
	return c.bytes
}

func (c *census) add(v Value) {
	stamp := c.state.censuses
	switch v := v.(type) {
	case Number:
		c.bytes += numberBytes
	case String:
		c.addString(string(v))
	case *Table:
		if v != nil && v.mark != stamp {
			v.mark, c.pending = stamp, append(c.pending, v)
		}
	case *coroutine:
		if v.mark != stamp {
			v.mark, c.pending = stamp, append(c.pending, v)
		}
	case *Function:
		if v.IsG && len(v.Upvalues) > 0 {
			c.pending = append(c.pending, v)
		} else if !v.IsG && v.Env != c.stamp {
			v.Env, c.pending = c.stamp, append(c.pending, v)
		}
	}
}

func (c *census) addString(text string) {
	if len(text) >= sharedStringLen {
		start := reflect.ValueOf(text).Pointer()
		if c.strings[start] {
			return
		}
		c.strings[start] = true
	}
	c.bytes += stringBytes + len(text)
}

func (c *census) expand(v Value) {
	switch v := v.(type) {
	case *Table:
		c.bytes += tableBytes + cap(v.array)*slotBytes + len(v.nodes)*nodeBytes
		c.add(v.meta)
		for _, item := range v.array {
			c.add(item)
		}
		for i := range v.nodes {
			c.add(v.nodes[i].key)
			c.add(v.nodes[i].value)
		}
	case *coroutine:
		c.bytes += closureBytes
		c.add(v.body)
		if v.thread != nil && v.status == suspended {
			c.addThread(v.thread)
		}
	case *Function:
		c.bytes += closureBytes
		for _, up := range v.Upvalues {
			if up != nil { // as it is in a closure that is being made
				c.bytes += upvalueBytes
				c.addLoose(up.Value())
			}
		}
		if !v.IsG {
			if code := chunkOf(v); code.mark != c.state.censuses {
				code.mark = c.state.censuses
				c.bytes += code.bytes
			}
		}
	}
}

// addLoose adds a value that is not in a table, where a number may pin its whole block.
func (c *census) addLoose(v Value) {
	if _, ok := v.(Number); ok {
		c.bytes += numberBlockBytes
	}
	c.add(v)
}

func (c *census) addThread(t *thread) {
	c.bytes += threadBytes + len(*t.slots)*stackSlotBytes
	for _, v := range (*t.slots)[:*t.top] {
		c.addLoose(v)
	}
}

// holding tells the census that a Go function refers to some values, and charges for the function.
func (s *State) holding(f *Function, values ...Value) *Function {
	s.Charge(2 * closureBytes)
	for _, v := range values {
		up := new(vm.Upvalue)
		up.SetValue(v)
		f.Upvalues = append(f.Upvalues, up)
	}
	return f
}
