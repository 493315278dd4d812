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

	keys, argv lua.List // of scripts

	forFunctions bool
	loadGlobals  *lua.Table
	// These are set while a library loads.
	registration *registration
	loadPoll     func() error

	// These are for the present run.
	host     Host
	args     [][]byte
	argBytes []byte
	replies  resp.Writer // of redis.call, in the protocol that the script chose
	output   output
}

func newWorld(options Options, extra []lua.Export) *world {
	w := &world{Options: options, replies: resp.Writer{Typed: true}}
	s := lua.New(lua.Options{Hook: w.poll, Room: options.Room})
	w.state, w.json = s, cjson.Open(s)
	w.output.init(w)
	globals := s.Globals()
	globals.SetField("cjson", w.json.Table)
	globals.SetField("cmsgpack", cmsgpack.Open(s))
	globals.SetField("bit", bit.Open(s))
	globals.SetField("struct", cstruct.Open(s))
	publish(globals, w.serverAPI(extra))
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
	w.keys, w.argv = lua.List{Table: w.state.NewTable(0, 0)}, lua.List{Table: w.state.NewTable(0, 0)}
	w.state.Globals().SetField("KEYS", w.keys.Table)
	w.state.Globals().SetField("ARGV", w.argv.Table)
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
		return w.loadPoll()
	}
	return w.host.Poll()
}

func (w *world) begin(host Host) {
	w.host, w.replies.RESP3 = host, false
	w.json.Reset()
}

func (w *world) invoke(body *lua.Function, keys, args [][]byte) (lua.Value, *lua.Error) {
	if w.forFunctions { // which may keep their arguments
		return w.state.Run(body, w.list(keys), w.list(args))
	}
	w.keys.Fill(keys)
	w.argv.Fill(args)
	return w.state.Run(body)
}

func (w *world) list(texts [][]byte) *lua.Table {
	t := w.state.NewTable(len(texts), 0)
	for i, text := range texts {
		t.SetAt(i+1, w.state.NewString(text))
	}
	return t
}

// end lets go of what the run may have made large.
func (w *world) end() {
	if !w.forFunctions {
		w.keys.Tidy()
		w.argv.Tidy()
	}
	if cap(w.argBytes) > maxKeptBytes {
		w.args, w.argBytes = nil, nil
	}
	if cap(w.replies.Buf) > maxKeptBytes {
		w.replies.Buf = nil
	}
	w.host = nil
}
