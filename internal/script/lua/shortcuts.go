package lua

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/number"
)

func (s *State) addShortcuts() {
	for kind, run := range map[operatorKind]Shortcut{
		getIndex: quickGet, setIndex: quickSet, length: quickLength, concatenate: quickConcatenate, loopBound: quickToNumber,
		multiply: arithmeticShortcut('*'), divide: arithmeticShortcut('/'), modulo: arithmeticShortcut('%'), power: arithmeticShortcut('^'),
	} {
		s.AddShortcut(s.operators[kind], run)
	}
	s.AddShortcut(s.globals.Field("tonumber"), quickToNumber)
	s.AddShortcut(s.globals.Field("tostring"), quickToString)
	s.AddShortcut(s.globals.Field("type"), quickType)
	s.AddShortcut(s.globals.Field("string").(*Table).Field("format"), quickFormat)
}

func quickGet(_ *State, args []Value) Value {
	t, ok := args[0].(*Table)
	if !ok {
		return nil
	}
	if v := t.get(args[1]); v != nil || t.meta != nil {
		return v
	}
	return Nil
}

func quickSet(s *State, args []Value) Value {
	t, ok := args[0].(*Table)
	if !ok || t.frozen || t.meta != nil {
		return nil
	}
	if i, ok := arrayIndex(args[1]); ok && i <= len(t.array) {
		t.array[i-1] = s.stored(args[2])
	} else if keyProblem(args[1]) == "" {
		t.Set(args[1], args[2])
	} else {
		return nil
	}
	return Nil
}

// fieldGetter is quickGet for a short constant key, which it hashes once. It also finds what is inherited from tables.
func fieldGetter(name String) Shortcut {
	hash, indexHash := hashString(string(name)), hashString("__index")
	return func(s *State, args []Value) Value {
		object := args[0]
		for range maxIndexChain {
			if t, ok := object.(*Table); ok {
				if v := t.findString(string(name), hash).load(); v != nil || t.meta == nil {
					return orNil(v)
				}
			}
			meta := s.metatable(object)
			if meta == nil {
				break
			}
			object = meta.findString("__index", indexHash).load()
			s.fuel--
		}
		return nil
	}
}

func fieldSetter(name String) Shortcut {
	hash := hashString(string(name))
	return func(s *State, args []Value) Value {
		if t, ok := args[0].(*Table); ok && !t.frozen {
			if n := t.findString(string(name), hash); n.load() != nil {
				n.value = s.stored(args[2])
				return Nil
			}
		}
		return quickSet(s, args)
	}
}

func globalGetter(name string) Shortcut {
	hash := hashString(name)
	return func(s *State, _ []Value) Value { return s.globals.findString(name, hash).load() }
}

func quickLength(s *State, args []Value) Value {
	switch v := args[0].(type) {
	case *Table:
		return s.looseNumber(float64(v.Len()))
	case String:
		return s.looseNumber(float64(len(v)))
	}
	return nil
}

func arithmeticShortcut(symbol byte) Shortcut {
	return func(s *State, args []Value) Value {
		a, leftOK := args[0].(Number)
		b, rightOK := args[1].(Number)
		if leftOK && rightOK {
			return s.looseNumber(calculate(symbol, float64(a), float64(b)))
		}
		if a, ok := s.ToNumber(args[0]); ok {
			if b, ok := s.ToNumber(args[1]); ok {
				return s.looseNumber(calculate(symbol, a, b))
			}
		}
		return nil
	}
}

// quickConcatenate joins strings and numbers, if the result is short.
func quickConcatenate(s *State, args []Value) Value {
	text := s.joined[:0]
	for _, v := range args {
		var ok bool
		if text, ok = appendShort(text, v); !ok {
			return nil
		}
	}
	return s.NewString(text)
}

// appendShort appends a string or a number, if text has room.
func appendShort(text []byte, v Value) ([]byte, bool) {
	if part, ok := v.(String); ok && len(part) <= cap(text)-len(text) {
		return append(text, part...), true
	}
	if n, ok := v.(Number); ok && maxNumberLen <= cap(text)-len(text) {
		return AppendNumber(text, float64(n)), true
	}
	return text, false
}

func quickToNumber(s *State, args []Value) Value {
	if len(args) == 1 {
		if f, ok := s.ToNumber(args[0]); ok {
			return s.looseNumber(f)
		}
	}
	return nil
}

func quickToString(s *State, args []Value) Value {
	if len(args) != 1 {
		return nil
	}
	return quickConcatenate(s, args)
}

func quickType(s *State, args []Value) Value {
	if len(args) != 1 {
		return nil
	}
	return s.typeNames[args[0].Type()]
}

// quickFormat knows a bare %d and %s, if the result is short.
func quickFormat(s *State, args []Value) Value {
	if len(args) == 0 {
		return nil
	}
	template, ok := args[0].(String)
	text := s.joined[:0]
	for i := 0; ok && i < len(template); i++ {
		switch verb := byteOrNUL(string(template), i+1); {
		case cap(text)-len(text) < maxNumberLen:
			ok = false
		case template[i] != '%':
			text = append(text, template[i])
		case len(args) > 1 && verb == 'd':
			n, isNumber := args[1].(Number)
			text, ok, args, i = number.AppendInt(text, ToInteger(float64(n))), isNumber, args[1:], i+1
		case len(args) > 1 && verb == 's':
			start := len(text)
			text, ok = appendShort(text, args[1])
			ok, args, i = ok && bytes.IndexByte(text[start:], 0) < 0, args[1:], i+1
		default:
			ok = false
		}
	}
	if !ok {
		return nil
	}
	return s.NewString(text)
}
