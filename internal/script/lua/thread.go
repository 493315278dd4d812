package lua

import (
	"reflect"

	vm "github.com/yuin/gopher-lua"

	"github.com/sorreldb/sorrel/internal/mem"
)

const (
	maxCalls      = 20000   // unfinished calls on a thread
	maxStackSlots = 1 << 19 // their arguments, locals and temporaries
	maxNesting    = 200     // calls through Go: pcall, metamethods, callbacks, coroutines

	firstStackSlots = 256
	stackGrowth     = 4096
	maxSpareThreads = 4
)

// A thread is one stack of the virtual machine. A run has one, and so has each
// coroutine and each protected call: on an error the machine closes all the
// upvalues of a stack, which is right only if the whole stack is unwound.
type thread struct {
	l       *vm.LState
	waiter  *thread  // the thread that called or resumed it
	slots   *[]Value // the machine's own
	top     *int     // likewise: how many slots are in use
	charged int      // slots
}

// registers returns those of the running function, or a Func's stack. They move when the stack grows.
func (t *thread) registers() []Value { return (*t.slots)[*t.top-t.l.GetTop() : *t.top] }

func (s *State) newThread(options vm.Options) *thread {
	options.CallStackSize, options.SkipOpenLibs = maxCalls, true
	options.RegistrySize, options.RegistryGrowStep, options.RegistryMaxSize = firstStackSlots, stackGrowth, maxStackSlots
	l := vm.NewState(options)
	if s.l != nil {
		l.G = s.l.G
	}
	stack := reflect.ValueOf(l).Elem().FieldByName("reg").Elem()
	return &thread{l: l, slots: mem.Private[[]Value](stack, "array"), top: mem.Private[int](stack, "top"), charged: firstStackSlots}
}

func (s *State) startMachine() {
	s.switchTo(s.newThread(vm.Options{}))
	s.l.G.MainThread = s.l
	unwind := s.unwind
	s.trampoline = &Function{IsG: true, GFunction: func(l *vm.LState) int {
		defer func() {
			if problem := recover(); problem == framesExhausted {
				l.RaiseError(stackOverflow)
			} else if problem != nil {
				panic(problem)
			}
		}()
		l.Panic = unwind // PCall has just replaced it
		take := s.take
		s.take = nil
		if l.Call(l.GetTop()-1, vm.MultRet); take != nil {
			s.burst = 0
			take(l.Get(1))
		}
		return l.GetTop()
	}}
}

func (s *State) switchTo(t *thread) { s.thread, s.l = t, t.l }

// Run calls f and returns its first result. It must not be called from a Func.
func (s *State) Run(f *Function, args ...Value) (Value, *Error) { return s.RunInto(nil, f, args...) }

// RunInto is Run that gives the result to take before it ends, so that take can be metered and stopped.
func (s *State) RunInto(take func(Value), f *Function, args ...Value) (Value, *Error) {
	s.startRun()
	s.take = take
	main := s.thread
	main.l.Push(s.trampoline)
	main.l.Push(f)
	for _, arg := range args {
		main.l.Push(arg)
	}
	s.running, s.nesting = true, 1
	err := main.l.PCall(len(args)+1, 1, nil)
	s.running, s.nesting, s.burst = false, 0, 0
	if err != nil {
		s.switchTo(main)
		s.coroutine = nil
		return Nil, s.caught(err)
	}
	result := main.l.Get(1)
	main.l.SetTop(0)
	return result, nil
}

// Call calls f from a Func, and returns its first result. An error passes through.
func (s *State) Call(f Value, args ...Value) Value {
	s.Push(f)
	for _, arg := range args {
		s.Push(arg)
	}
	s.callPushed(len(args), 1)
	return s.pop()
}

func (s *State) pop() Value {
	v := s.l.Get(-1)
	s.l.Pop(1)
	return v
}

// callPushed calls the function below args values on the stack.
func (s *State) callPushed(args, results int) {
	if s.nesting++; s.nesting >= maxNesting {
		s.fail("C stack overflow")
	}
	s.Spend(4)
	s.l.Call(args, results)
	s.nesting--
}

// protect calls the function below args values on the stack, and leaves its
// results in their place. After an error it leaves nothing.
func (s *State) protect(args int) *Error {
	caller, nesting, held := s.thread, s.nesting, s.held
	s.Spend(16)
	s.chargeStack(caller)
	if nesting+1 >= maxNesting {
		caller.l.Pop(args + 1)
		return s.newError(String("C stack overflow"), place{})
	}
	t := s.takeThread()
	t.waiter = caller
	t.l.Push(s.trampoline)
	caller.l.XMoveTo(t.l, args+1)
	s.switchTo(t)
	s.nesting++
	err := t.l.PCall(args+1, vm.MultRet, nil)
	s.switchTo(caller)
	s.nesting, s.held, t.waiter = nesting, held, nil
	var failure *Error
	if err != nil {
		if failure = s.caught(err); failure.Cause != nil {
			s.throw(failure)
		}
	}
	t.l.XMoveTo(caller.l, t.l.GetTop())
	s.keepThread(t)
	return failure
}

// keepThread saves an empty thread for takeThread, unless it has grown large.
func (s *State) keepThread(t *thread) {
	if len(s.spare) < maxSpareThreads && len(*t.slots) <= 2*stackGrowth {
		s.spare = append(s.spare, t)
	}
}

func (s *State) takeThread() *thread {
	if last := len(s.spare) - 1; last >= 0 {
		t := s.spare[last]
		s.spare = s.spare[:last]
		return t
	}
	s.Charge(threadBytes)
	return s.newThread(vm.Options{MinimizeStackMemory: true})
}

// chargeStack charges for the growth of a thread that is about to wait. The
// running thread needs no account, since one stack is bounded.
func (s *State) chargeStack(t *thread) {
	if grown := len(*t.slots) - t.charged; grown > 0 {
		t.charged += grown
		s.Charge(grown * stackSlotBytes)
	}
}
