package script

import (
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/script/bit"
	"github.com/sorreldb/sorrel/internal/script/cjson"
	"github.com/sorreldb/sorrel/internal/script/cmsgpack"
	"github.com/sorreldb/sorrel/internal/script/cstruct"
	"github.com/sorreldb/sorrel/internal/script/lua"
)

// maxKeptBytes is the size above which a buffer is not saved for the next run.
const maxKeptBytes = 64 << 10

// A world is an interpreter with Redis's libraries.
type world struct {
	Options
	state *lua.State
	json  *cjson.Library

	keys, argv *lua.Table // of scripts

	forFunctions bool
	loadGlobals  *lua.Table
	registration *registration // while a library loads

	// These are for the present run.
	host     Host
	args     [][]byte
	argBytes []byte
	replies  resp.Writer // of redis.call, in the protocol that the script chose
	output   output
	write    func(lua.Value) // output.write, bound once
}

func newWorld(options Options, extra []lua.Export) *world {
	w := &world{Options: options, replies: resp.Writer{Typed: true}}
	s := lua.New(lua.Options{Hook: w.poll, Room: options.Room})
	w.state, w.json, w.write = s, cjson.Open(s), w.output.write
	globals := s.Globals()
	globals.SetField("cjson", w.json.Table)
	globals.SetField("cmsgpack", cmsgpack.Open(s))
	globals.SetField("bit", bit.Open(s))
	globals.SetField("struct", cstruct.Open(s))
	api := w.serverAPI(extra)
	s.AddShortcut(api.Field("call"), w.call)
	s.AddShortcut(api.Field("pcall"), w.protectedCall)
	publish(globals, api)
	s.Seal(globals)
	return w
}

// publish offers the API under Redis's name for it, and Valkey's.
func publish(globals, api *lua.Table) {
	globals.SetField("redis", api)
	globals.SetField("server", api)
}

func newScriptWorld(options Options) *world {
	w := newWorld(options, scriptOnlyAPI())
	w.keys, w.argv = w.state.NewTable(0, 0), w.state.NewTable(0, 0)
	w.state.Globals().SetField("KEYS", w.keys)
	w.state.Globals().SetField("ARGV", w.argv)
	w.state.BindGlobals()
	return w
}

func newFunctionWorld(options Options) *world {
	w := newWorld(options, nil)
	s, api := w.state, w.basicAPI([]lua.Export{{Name: "register_function", Func: w.registerFunction}})
	w.forFunctions, w.loadGlobals = true, s.NewTable(0, 0)
	publish(w.loadGlobals, api)
	s.Seal(api)
	s.Seal(w.loadGlobals)
	return w
}

func (w *world) poll() error {
	if w.registration != nil {
		return w.registration.poll()
	}
	return w.host.Poll()
}

func (w *world) begin(host Host, reply *resp.Writer) {
	w.host, w.replies.RESP3, w.output = host, false, output{w, reply, reply.Mark()}
	w.json.Reset()
}

func (w *world) invoke(body *lua.Function, keys, args [][]byte) (failure *lua.Error) {
	// Globals are read-only, so a program can keep a value only in its upvalues. A script has none.
	if len(body.Upvalues) == 0 {
		w.state.BeginTransient()
	}
	if w.forFunctions {
		_, failure = w.state.RunInto(w.write, body, w.list(keys), w.list(args))
		return failure
	}
	w.keys.Refill(keys)
	w.argv.Refill(args)
	_, failure = w.state.RunInto(w.write, body)
	return failure
}

func (w *world) list(texts [][]byte) *lua.Table {
	t := w.state.NewTable(0, 0)
	t.Refill(texts)
	return t
}

// end lets go of what the run may have made large.
func (w *world) end() {
	if !w.forFunctions {
		w.keys.Refill(nil)
		w.argv.Refill(nil)
	}
	w.state.EndTransient()
	if cap(w.argBytes) > maxKeptBytes {
		w.args, w.argBytes = nil, nil
	}
	if cap(w.replies.Buf) > maxKeptBytes {
		w.replies.Buf = nil
	}
	w.host, w.output.reply = nil, nil
}
