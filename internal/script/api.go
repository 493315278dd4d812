package script

import (
	"context"
	"log/slog"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/script/lua"
	"github.com/sorreldb/sorrel/internal/version"
)

// maxLogBytes is the length at which a script's log message is cut.
const maxLogBytes = 1024

// basicAPI returns the part of the redis table that a library has while it loads, with some more functions.
func (w *world) basicAPI(extra []lua.Export) *lua.Table {
	t := w.state.NewLibrary(append(extra, lua.Export{Name: "log", Func: w.log}))
	for level, name := range []string{"LOG_DEBUG", "LOG_VERBOSE", "LOG_NOTICE", "LOG_WARNING"} {
		t.SetField(name, lua.Number(level))
	}
	packed := 0
	for part := range strings.SplitSeq(version.Redis, ".") {
		n, _ := strconv.Atoi(part)
		packed = packed<<8 | n
	}
	t.SetField("REDIS_VERSION", lua.String(version.Redis))
	t.SetField("REDIS_VERSION_NUM", lua.Number(packed))
	return t
}

func (w *world) serverAPI(extra []lua.Export) *lua.Table {
	t := w.basicAPI(append(extra, []lua.Export{
		{Name: "call", Func: withFrame(w.call)},
		{Name: "pcall", Func: withFrame(w.protectedCall)},
		{Name: "acl_check_cmd", Func: withFrame(w.checkCommand)},
		{Name: "setresp", Func: w.setProtocol},
		{Name: "set_repl", Func: setReplication},
		{Name: "sha1hex", Func: sha1Hex},
		{Name: "error_reply", Func: errorReply},
		{Name: "status_reply", Func: statusReply},
	}...))
	for flags, name := range []string{"REPL_NONE", "REPL_AOF", "REPL_REPLICA", "REPL_ALL"} {
		t.SetField(name, lua.Number(flags))
	}
	t.SetField("REPL_SLAVE", t.Field("REPL_REPLICA"))
	return t
}

// scriptOnlyAPI has what functions lack. Effects are always replicated, and no debugger is ever attached.
func scriptOnlyAPI() []lua.Export {
	return []lua.Export{
		{Name: "replicate_commands", Func: func(s *lua.State) int { return s.Return(lua.True) }},
		{Name: "breakpoint", Func: func(s *lua.State) int { return s.Return(lua.False) }},
		{Name: "debug", Func: func(*lua.State) int { return 0 }},
	}
}

// wrap returns a table with one field, which is how Lua holds the replies that it has no type for.
func wrap(s *lua.State, field, v lua.Value) *lua.Table {
	t := s.NewTable(0, 1)
	t.Set(field, v)
	return t
}

func errorTable(s *lua.State, text string) *lua.Table {
	return wrap(s, lua.String("err"), s.CopyString(text))
}

// raise raises an error of the API's own, which has no position in its text.
func raise(s *lua.State, message string) { s.Raise(errorTable(s, "ERR "+message)) }

// withCode gives an error that is a single word the code ERR, and drops line breaks around the message.
func withCode(text string) string {
	code, message, found := strings.Cut(text, " ")
	if !found {
		code, message = "ERR", text
	}
	return code + " " + strings.Trim(message, "\r\n")
}

const errReplyArguments = "ERR wrong number or type of arguments"

func errorReply(s *lua.State) int {
	text, ok := s.Arg(1).(lua.String)
	if !ok || s.Top() != 1 {
		return s.Return(errorTable(s, errReplyArguments))
	}
	return s.Return(errorTable(s, withCode(strings.TrimPrefix(cString(string(text)), "-"))))
}

func statusReply(s *lua.State) int {
	if _, ok := s.Arg(1).(lua.String); !ok || s.Top() != 1 {
		return s.Return(errorTable(s, errReplyArguments))
	}
	return s.Return(wrap(s, lua.String("ok"), s.Arg(1)))
}

func sha1Hex(s *lua.State) int {
	if s.Top() != 1 {
		raise(s, "wrong number of arguments")
	}
	text, _ := lua.ToString(s.Arg(1))
	s.Charge(len(text))
	var room [DigestLen]byte
	return s.Return(s.NewString(appendDigest(room[:0], []byte(text))))
}

// looseInt reads an argument as an integer, which is 0 if it is not a number.
func looseInt(s *lua.State, i int) int64 {
	f, _ := s.ToNumber(s.Arg(i))
	return lua.ToInteger(f)
}

func (w *world) setProtocol(s *lua.State) int {
	if s.Top() != 1 {
		raise(s, "redis.setresp() requires one argument.")
	}
	protocol := looseInt(s, 1)
	if protocol != 2 && protocol != 3 {
		raise(s, "RESP version must be 2 or 3.")
	}
	w.replies.RESP3 = protocol == 3
	return 0
}

// setReplication only checks its argument. There is one journal, and a write that it lacked could be read and then
// lost, or make a later one fail in a replay.
func setReplication(s *lua.State) int {
	if s.Top() != 1 {
		raise(s, "redis.set_repl() requires one argument.")
	}
	if flags := looseInt(s, 1); flags < 0 || flags > 3 {
		raise(s, "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	}
	return 0
}

func (w *world) log(s *lua.State) int {
	if s.Top() < 2 {
		raise(s, "redis.log() requires two arguments or more.")
	}
	if _, ok := s.ToNumber(s.Arg(1)); !ok {
		raise(s, "First argument must be a number (log level).")
	}
	levels, level := []slog.Level{slog.LevelDebug - 4, slog.LevelDebug, slog.LevelInfo, slog.LevelWarn}, looseInt(s, 1)
	if level < 0 || level >= int64(len(levels)) {
		raise(s, "Invalid log level.")
	}
	var message []byte
	for i := 2; i <= s.Top() && len(message) < maxLogBytes; i++ {
		if text, ok := lua.ToString(s.Arg(i)); ok {
			if i > 2 {
				message = append(message, ' ')
			}
			message = append(message, text[:min(len(text), maxLogBytes-len(message))]...)
		}
	}
	s.Spend(callSteps)
	w.Logger.Log(context.Background(), levels[level], "A script logged a message", "text", string(message))
	return 0
}
