package lua

import (
	"strconv"
	"strings"

	vm "github.com/yuin/gopher-lua"
)

// A chunk is what errors need to know of one compiled text. It is the last
// constant of each of the text's functions.
type chunk struct {
	name  string
	sites []site
	bytes int
	mark  uint32
}

func (*chunk) Type() vm.LValueType { return vm.LTUserData }
func (c *chunk) String() string    { return c.name }

func chunkOf(f *Function) *chunk { return f.Proto.Constants[len(f.Proto.Constants)-1].(*chunk) }

// A site is an operation that can fail. The machine is given a site's index in
// place of a line number, and so reports which operation it is in. Index 0 is
// for code that the script did not write.
type site struct {
	line     int
	operands []variable
	isCall   bool // of its first operand
}

// A variable is how an error names a value.
type variable struct {
	kind variableKind
	name string
}

type variableKind string

const (
	unnamed variableKind = ""
	local   variableKind = "local"
	upvalue variableKind = "upvalue"
	global  variableKind = "global"
	field   variableKind = "field"
	method  variableKind = "method"
)

// A place is a site in its chunk. The zero place is in Go code.
type place struct {
	*site
	chunk *chunk
}

func (p place) operand(i int) variable {
	if p.site == nil || i < 0 || i >= len(p.operands) {
		return variable{}
	}
	return p.operands[i]
}

func (p place) prefix() string {
	if p.site == nil {
		return ""
	}
	return position(p.chunk.name, p.line, runtimeNameLen)
}

// Where returns "chunk:line: " for a level of the call stack, where 1 is the
// running Func's caller, or "" if that is not Lua code.
func (s *State) Where(level int) string { return s.siteAt(level).prefix() }

// innermostSite returns the place of the running function, or of its caller if it is Go's.
func (s *State) innermostSite() place {
	if at := s.siteAt(0); at.site != nil {
		return at
	}
	if f, _ := s.thread.frame(1); f == s.yield {
		return s.siteAt(2)
	}
	return s.siteAt(1)
}

// operatorSite returns the place of the instruction that the running function
// stands in for, if it is an operator that was not called from Go.
func (s *State) operatorSite() place {
	if f, _ := s.thread.frame(0); f != nil && isOperator(f) {
		_, at := s.thread.frame(1)
		return at
	}
	return place{}
}

// frame returns a function on t's stack, counted from the top, and its place.
// The function is nil below the bottom.
func (t *thread) frame(depth int) (*Function, place) {
	frame, ok := t.l.GetStack(depth)
	if !ok {
		return nil, place{}
	}
	v, _ := t.l.GetInfo("fl", frame, Nil)
	f := v.(*Function)
	if f.IsG || frame.CurrentLine <= 0 {
		return f, place{}
	}
	c := chunkOf(f)
	return f, place{&c.sites[frame.CurrentLine], c}
}

// siteAt returns the place of a level of the call stack. Above level 0 it
// leaves out operators, which to the script are not calls.
func (s *State) siteAt(level int) place {
	for t, depth := s.thread, 0; t != nil; depth++ {
		s.fuel -= depth
		f, at := t.frame(depth)
		// The machine reports a frame lost to a tail call as the bottom one.
		if below, _ := t.frame(depth + 1); below == nil {
			if f != s.trampoline {
				break
			}
			t, depth = t.waiter, -1
		} else if !isOperator(f) || t == s.thread && depth == 0 {
			if level--; level < 0 {
				return at
			}
		}
	}
	return place{}
}

// isOperator tells operators from other Go functions by Env, which has no other use.
func isOperator(f *Function) bool { return f.IsG && f.Env != nil }

// How much room Lua gives a chunk's name in a message.
const (
	runtimeNameLen = 60
	syntaxNameLen  = 80
)

func position(chunkName string, line, room int) string {
	return shortName(chunkName, room) + ":" + strconv.Itoa(line) + ": "
}

// shortName returns a chunk's name as messages show it. A name that starts with
// neither "=" nor "@" is the source text itself.
func shortName(name string, room int) string {
	if rest, ok := strings.CutPrefix(name, "="); ok {
		return rest[:min(len(rest), room-1)]
	}
	if rest, ok := strings.CutPrefix(name, "@"); ok {
		if room -= 8; len(rest) > room {
			return "..." + rest[len(rest)-room:]
		}
		return rest
	}
	shown := name[:min(len(name), room-17)]
	if end := strings.IndexAny(shown, "\n\r"); end >= 0 {
		shown = shown[:end]
	}
	if len(shown) < len(name) {
		shown += "..."
	}
	return `[string "` + shown + `"]`
}
