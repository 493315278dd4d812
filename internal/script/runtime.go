package script

import (
	"fmt"
	"log/slog"
	"strings"

	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/script/lua"
)

// Host is the server, as a running Program sees it.
type Host interface {
	// Call runs a command, and writes its reply unless it fails. The arguments are valid until it returns.
	Call(args [][]byte, reply *resp.Writer) error
	// Permits reports whether the script's user may run a command.
	Permits(args [][]byte) (bool, error)
	// Poll is called every few microseconds of a Program's work. An error ends the run, and is its reply.
	Poll() error
	// Failed reports an error in the Program's reply, and whether it is one that Call has returned.
	Failed(text string, fromCall bool)
}

// Runtime holds a server's scripts and functions.
type Runtime struct {
	Scripts   Cache
	Functions Functions
}

// Options is what all scripts share of their server.
type Options struct {
	// Logger takes what they log.
	Logger *slog.Logger
	// Room returns the memory that one may have at present, if that is less than MaxMemoryBytes. It may be nil.
	Room func() int
}

// MaxMemoryBytes is the most that a script can reach.
const MaxMemoryBytes = lua.DefaultMemoryBytes

// New returns an empty Runtime.
func New(options Options) *Runtime {
	r := &Runtime{}
	r.Scripts.options, r.Functions.options = options, options
	return r
}

// Program is a script, or a function of a library.
type Program struct {
	// Name is a script's SHA-1 digest, or a function's name.
	Name  string
	Flags Flags
	// Description is nil if there is none.
	Description *string

	world *world
	body  *lua.Function
}

// IsFunction reports whether p belongs to a library.
func (p *Program) IsFunction() bool { return p.world.forFunctions }

// Run runs p, and writes its result or its error to reply.
func (p *Program) Run(host Host, keys, args [][]byte, reply *resp.Writer) {
	w := p.world
	w.begin(host, reply)
	if failure := w.invoke(p.body, keys, args); failure != nil {
		reply.Rewind(w.output.start)
		text, fromCall := describeFailure(failure)
		text = fmt.Sprintf("%s script: %s, on %s:%d.", text, p.Name, failure.Source, failure.Line)
		reply.Error(text)
		host.Failed(text, fromCall)
	}
	w.end()
}

// describeFailure returns the error reply for what a script raised.
func describeFailure(failure *lua.Error) (text string, fromCall bool) {
	t, isTable := failure.Value.(*lua.Table)
	if !isTable {
		return "ERR " + cString(lua.Describe(failure.Value)), false
	}
	text, ok := lua.ToString(t.Field("err"))
	if !ok {
		text = "ERR unknown error"
	}
	return cString(text), isFromCall(t)
}

// cString returns as much of text as Redis shows, which is up to a zero byte.
func cString(text string) string {
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

// replyError is an error whose text is a reply.
type replyError string

func (e replyError) Error() string { return string(e) }

func errorf(format string, args ...any) error { return replyError(fmt.Sprintf(format, args...)) }
