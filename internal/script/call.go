package script

import (
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/script/lua"
)

// callSteps is what a command counts as, in the interpreter's steps.
const callSteps = 64

// fromCallField marks the table of an error that a command gave, which the server has counted already.
const fromCallField = "ignore_error_stats_update"

func isFromCall(t *lua.Table) bool { return lua.IsTrue(t.Field(fromCallField)) }

// withFrame is the function for a Shortcut that never declines.
func withFrame(run lua.Shortcut) lua.Func {
	return func(s *lua.State) int { return s.Return(s.Apply(run)) }
}

func (w *world) call(s *lua.State, args []lua.Value) lua.Value {
	result, failed := w.command(s, args)
	if failed {
		s.Raise(result)
	}
	return result
}

func (w *world) protectedCall(s *lua.State, args []lua.Value) lua.Value {
	result, _ := w.command(s, args)
	return result
}

// command runs the command in the arguments, and returns its reply.
func (w *world) command(s *lua.State, args []lua.Value) (result lua.Value, failed bool) {
	s.Spend(callSteps)
	if err := w.readArguments(s, args); err != nil {
		return errorTable(s, err.Error()), true
	}
	w.replies.Rewind(0)
	if err := w.host.Call(w.args, &w.replies); err != nil {
		if stop, ok := err.(Stop); ok { //nolint:errorlint // never wrapped
			s.Abort(stop)
		}
		return callError(s, err.Error()), true
	}
	rest := w.replies.Buf
	return w.nextValue(&rest), false
}

// Stop is an error from Host.Call that ends the run, as one from Host.Poll does. Its text has no code.
type Stop string

func (e Stop) Error() string { return string(e) }

func callError(s *lua.State, text string) *lua.Table {
	t := s.NewTable(0, 0)
	t.SetField("err", s.CopyString(withCode(text)))
	t.SetField(fromCallField, lua.True)
	return t
}

func (w *world) checkCommand(s *lua.State, args []lua.Value) lua.Value {
	var permitted bool
	err := w.readArguments(s, args)
	if err == nil {
		permitted, err = w.host.Permits(w.args)
	}
	if err != nil {
		s.Raise(errorTable(s, err.Error()))
	}
	return lua.Bool(permitted)
}

// readArguments fills w.args.
func (w *world) readArguments(s *lua.State, values []lua.Value) error {
	if len(values) == 0 {
		return replyError("ERR Please specify at least one argument for this redis lib call")
	}
	size := 0
	for _, v := range values {
		switch v := v.(type) {
		case lua.String:
			size += len(v)
		case lua.Number:
			size += number.MaxFloatLen
		default:
			return replyError("ERR Lua redis lib command arguments must be strings or integers")
		}
	}
	s.Spend(len(values) + size>>5)
	buf, args := s.Grow(w.argBytes[:0], size), w.args[:0]
	for _, v := range values {
		start := len(buf)
		switch v := v.(type) {
		case lua.String:
			buf = append(buf, v...)
		case lua.Number:
			buf = appendArgument(buf, float64(v))
		}
		args = append(args, buf[start:len(buf):len(buf)])
	}
	w.argBytes, w.args = buf, args
	return nil
}

// appendArgument prints a number so that a command reads the same number, which Lua's 14 digits would not ensure.
func appendArgument(buf []byte, f float64) []byte {
	const plainUpTo = 1 << 62
	switch n := lua.ToInteger(f); {
	case float64(n) == f && -plainUpTo <= n && n <= plainUpTo:
		return number.AppendInt(buf, n)
	case f != f:
		return lua.AppendNumber(buf, f) // with its sign
	}
	return number.AppendFloat(buf, f)
}

// nextValue converts the first reply in what a command wrote.
func (w *world) nextValue(rest *[]byte) lua.Value {
	var v resp.Value
	v, *rest = resp.NextValue(*rest)
	switch s := w.state; v.Kind {
	case resp.KindInt:
		return s.NewNumber(float64(v.N))
	case resp.KindBulk:
		return s.NewString(v.Text)
	case resp.KindStatus:
		if string(v.Text) == "OK" {
			return wrap(s, lua.String("ok"), lua.String("OK"))
		}
		return wrap(s, lua.String("ok"), s.NewString(v.Text))
	case resp.KindError:
		return callError(s, string(v.Text))
	case resp.KindArray:
		return w.nextTable(v, rest)
	case resp.KindMap:
		return wrap(s, lua.String("map"), w.nextTable(v, rest))
	case resp.KindSet:
		return wrap(s, lua.String("set"), w.nextTable(v, rest))
	case resp.KindDouble:
		return wrap(s, lua.String("double"), s.NewNumber(v.Double()))
	case resp.KindBool:
		return lua.Bool(v.Text[0] == 't')
	case resp.KindBigNumber:
		return wrap(s, lua.String("big_number"), s.NewString(v.Text))
	case resp.KindVerbatim:
		t := s.NewTable(0, 0)
		t.SetField("string", s.NewString(v.Text[formatLen+1:]))
		t.SetField("format", s.NewString(v.Text[:formatLen]))
		return wrap(s, lua.String("verbatim_string"), t)
	}
	if w.replies.RESP3 {
		return lua.Nil
	}
	return lua.False
}

func (w *world) nextTable(header resp.Value, rest *[]byte) *lua.Table {
	s, count, items := w.state, int(header.N), 0
	// With holes, a table's length depends on how it grew. Only RESP3 has them.
	if !w.replies.RESP3 {
		items = count
	}
	t := s.NewTable(items, 0)
	for i := range count {
		switch element := w.nextValue(rest); header.Kind {
		case resp.KindMap:
			t.Set(element, w.nextValue(rest))
		case resp.KindSet:
			t.Set(element, lua.True)
		default:
			t.SetAt(i+1, element)
		}
	}
	return t
}
