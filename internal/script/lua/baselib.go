package lua

import (
	"math"
	"time"
)

func (s *State) openLibraries() {
	g := s.globals
	for _, e := range []Export{
		{"assert", assert}, {"collectgarbage", collectGarbage}, {"error", raise},
		{"gcinfo", func(s *State) int { return s.Return(Number(s.live >> 10)) }},
		{"getmetatable", getMetatable}, {"loadstring", loadString}, {"load", load},
		{"next", next}, {"pcall", pcall}, {"rawequal", rawEqual}, {"rawget", rawGet}, {"rawset", rawSet},
		{"select", selectArguments}, {"setmetatable", setMetatable}, {"tonumber", toNumber},
		{"tostring", toString}, {"type", typeOf}, {"unpack", unpack}, {"xpcall", xpcall},
	} {
		g.SetField(e.Name, s.NewFunction(e.Func))
	}
	s.pairs, s.ipairs = s.iterating(next, Nil), s.iterating(nextItem, Number(0))
	g.SetField("pairs", s.pairs)
	g.SetField("ipairs", s.ipairs)
	g.SetField("_G", g)
	g.SetField("_VERSION", String("Lua 5.1"))

	started := time.Now()
	clock := func(s *State) int { return s.Return(Number(float64(time.Since(started).Microseconds()) / 1e6)) }
	g.SetField("os", s.NewLibrary([]Export{{"clock", clock}}))
	g.SetField("table", s.tableLibrary())
	g.SetField("math", s.mathLibrary())
	g.SetField("string", s.stringLibrary())
	s.stringMeta = s.NewTable(0, 1)
	s.stringMeta.SetField("__index", g.Field("string"))
	s.stringMeta.Freeze()
	s.takeOverFallbacks()
	g.SetField("coroutine", s.coroutineLibrary())
}

// collectGarbage cannot collect, which is Go's job. Its count is that of a census.
func collectGarbage(s *State) int {
	const collect, count, step, setPause = 0, 1, 2, 3
	option := s.CheckOption(1, "collect", "collect", "count", "step", "setpause", "setstepmul", "stop", "restart")
	argument := s.OptInt(2, 0)
	switch option {
	case count:
		return s.Return(Number(float64(s.live+s.allowance-s.credit) / 1024))
	case collect:
		s.audit(0)
	case step:
		return s.Return(True)
	case setPause, setPause + 1:
		setting := &s.collectorSettings[option-setPause]
		s.Push(Number(*setting))
		*setting = argument
		return 1
	}
	return s.Return(Number(0))
}

func getMetatable(s *State) int {
	meta := s.metatable(s.CheckAny(1))
	if meta == nil {
		return s.Return(Nil)
	}
	if shown := meta.Field("__metatable"); shown != Nil {
		return s.Return(shown)
	}
	return s.Return(meta)
}

func setMetatable(s *State) int {
	t := s.CheckTable(1)
	meta, ok := s.Arg(2).(*Table)
	if !ok && (s.Arg(2) != Nil || s.Top() < 2) {
		s.ArgError(2, "nil or table expected")
	}
	if s.metamethod(t, "__metatable") != Nil {
		s.Errorf("cannot change a protected metatable")
	}
	s.writable(t).meta = meta
	return s.Return(t)
}

// writable returns t, unless it is frozen.
func (s *State) writable(t *Table) *Table {
	if t.frozen {
		s.Raise(String(readOnly))
	}
	return t
}

func rawEqual(s *State) int {
	text, _ := s.CheckAny(1).(String)
	s.Spend(len(text) / comparedPerStep)
	return s.Return(Bool(s.Arg(1) == s.CheckAny(2)))
}

func rawGet(s *State) int { return s.Return(s.CheckTable(1).Get(s.CheckAny(2))) }

func rawSet(s *State) int {
	t, key, v := s.CheckTable(1), s.CheckAny(2), s.CheckAny(3)
	s.writable(t).Set(key, v)
	return s.Return(t)
}

func selectArguments(s *State) int {
	n := s.Top()
	if text, ok := s.Arg(1).(String); ok && text != "" && text[0] == '#' {
		return s.Return(s.NewNumber(float64(n - 1)))
	}
	i := s.CheckInt(1)
	if i < 0 {
		i += n
	}
	if i < 1 {
		s.ArgError(1, "index out of range")
	}
	return max(n-i, 0)
}

func toNumber(s *State) int {
	var f float64
	var ok bool
	if base := s.OptInt(2, 10); base == 10 {
		f, ok = s.ToNumber(s.CheckAny(1))
	} else {
		text := s.CheckString(1)
		if base < 2 || base > 36 {
			s.ArgError(2, "base out of range")
		}
		s.Spend(len(text))
		f, ok = parseInBase(text, base)
	}
	if !ok {
		return s.Return(Nil)
	}
	return s.Return(s.NewNumber(f))
}

func toString(s *State) int {
	v := s.CheckAny(1)
	if _, ok := v.(String); ok {
		return s.Return(v)
	}
	if handler := s.metamethod(v, "__tostring"); handler != Nil {
		return s.Return(s.Call(handler, v))
	}
	s.Charge(stringBytes + maxNumberLen)
	return s.Return(String(Describe(v)))
}

func typeOf(s *State) int { return s.Return(s.typeNames[s.CheckAny(1).Type()]) }

func unpack(s *State) int {
	t, first := s.CheckTable(1), s.OptInt(2, 1)
	count := s.OptInt(3, t.Len()) - first + 1
	if count <= 0 {
		return 0
	}
	if count > math.MaxInt32 || !s.HasRoom(count) {
		s.Errorf("too many results to unpack")
	}
	s.Spend(count)
	for i := range count {
		s.Push(t.At(first + i))
	}
	return count
}
