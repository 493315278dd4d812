package lua

import (
	"fmt"
	"strings"

	vm "github.com/yuin/gopher-lua"
)

// Error is how a run failed.
type Error struct {
	// Value is what was raised. For a Cause it is that error's text.
	Value Value
	// Source and Line are those of the Lua code that failed, or that called the
	// Go function that did. Source is a chunk's name as it was given to Compile.
	// They are "=[C]" and -1 if there was no such code.
	Source string
	Line   int
	// Cause is set if no pcall could have caught it: it is the hook's error, or
	// ErrMemory, or what the host gave to Abort.
	Cause error
}

func (e *Error) Error() string { return Describe(e.Value) }

// Unwrap returns the Cause.
func (e *Error) Unwrap() error { return e.Cause }

// thrown carries an Error through the virtual machine, as a Value.
type thrown Error

func (*thrown) Type() vm.LValueType { return vm.LTUserData }
func (t *thrown) String() string    { return Describe(t.Value) }

// Raise raises v as an error, as it is. It does not return.
func (s *State) Raise(v Value) { s.throw(s.newError(v, s.innermostSite())) }

// Errorf raises a message that starts with the position of the running Func's
// caller. It does not return.
func (s *State) Errorf(format string, args ...any) {
	s.raiseText(s.Where(1) + fmt.Sprintf(format, args...))
}

// fail raises an error of the language itself. It has a position only if Lua code caused it.
func (s *State) fail(message string) {
	if f, _ := s.thread.frame(0); isOperator(f) {
		message = s.Where(1) + message
	}
	s.raiseText(message)
}

func (s *State) raiseText(text string) {
	s.Charge(stringBytes + len(text))
	s.Raise(String(text))
}

// Abort ends the run with an error that the script cannot catch. It does not return.
func (s *State) Abort(cause error) {
	e := s.newError(String(cause.Error()), s.innermostSite())
	e.Cause = cause
	s.aborted = e
	s.throw(e)
}

func (s *State) newError(v Value, at place) *Error {
	if at.site == nil {
		return &Error{Value: v, Source: "=[C]", Line: -1}
	}
	return &Error{Value: v, Source: at.chunk.name, Line: at.line}
}

// throw goes through the machine, which closes the thread's upvalues and calls unwind.
func (s *State) throw(e *Error) {
	clear(s.operands[:])
	s.l.Error((*thrown)(e), 0)
}

// unwind is the machine's last step in raising any error. It rewords the few
// that the machine raises by itself.
func (s *State) unwind(l *vm.LState) {
	raised := l.Get(-1)
	if text, ok := raised.(String); ok {
		_, message, _ := strings.Cut(string(text), ": ")
		raised = (*thrown)(s.machineError(reword(message)))
	}
	// Without a trace the machine would make one, in time quadratic in the stack's depth.
	panic(&vm.ApiError{Type: vm.ApiErrorRun, Object: raised, StackTrace: "none"})
}

func reword(message string) string {
	if types, ok := strings.CutPrefix(message, "attempt to compare "); ok {
		a, b, _ := strings.Cut(types, " with ")
		return orderProblem(a, b)
	}
	if rest, ok := strings.CutPrefix(message, "for statement "); ok {
		return "'for' " + strings.Replace(rest, "init", "initial value", 1)
	}
	if message == "registry overflow" {
		return stackOverflow
	}
	return message
}

const (
	stackOverflow = "stack overflow"
	// framesExhausted is the machine's bare panic when a stack that grows on demand is full.
	framesExhausted = "lua callstack overflow"
)

func (s *State) machineError(message string) *Error {
	at := s.innermostSite()
	return s.newError(String(at.prefix()+message), at)
}

// caught returns the Error inside what the machine recovered.
func (s *State) caught(err error) *Error {
	if s.aborted != nil {
		return s.aborted
	}
	raised := err.(*vm.ApiError).Object //nolint:errorlint // the machine returns nothing else
	if e, ok := raised.(*thrown); ok {
		return (*Error)(e)
	}
	if raised == String(framesExhausted) {
		return s.machineError(stackOverflow)
	}
	// A Go panic. The script's world may be inconsistent, so the script must not go on.
	cause := fmt.Errorf("internal error in the script's interpreter: %s", raised)
	s.aborted = s.newError(String(cause.Error()), place{})
	s.aborted.Cause = cause
	s.uninterrupted = false
	return s.aborted
}
