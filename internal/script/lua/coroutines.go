package lua

import vm "github.com/yuin/gopher-lua"

// A coroutine runs on a thread of its own, from its first resumption until it is dead.
type coroutine struct {
	body    *Function
	thread  *thread
	status  status
	nesting int // the State's, while it may yield
	mark    uint32
}

type status string

const (
	suspended status = "suspended"
	active    status = "running"
	waiting   status = "normal"
	dead      status = "dead"
)

func (*coroutine) Type() vm.LValueType { return vm.LTThread }
func (c *coroutine) String() string    { return address(c) }

// coroutineGlue is Lua because the machine hands over the right number of
// values only to a call that takes them all.
const coroutineGlue = `
local start, finish, suspend, all = ...
return {
	function(body, ...) start() finish(body(...)) end,
	function(...) return all(suspend(...)) end,
}`

func (s *State) coroutineLibrary() *Table {
	glue, err := s.Compile("", coroutineGlue)
	if err != nil {
		panic(err)
	}
	start := func(s *State) int { s.l.Panic = s.unwind; return 0 }
	finish := func(s *State) int { s.coroutine.status = dead; s.handOver(); return 0 }
	made, failure := s.Run(glue, s.NewFunction(start), s.NewFunction(finish), s.NewFunction(suspend), s.operators[passValues])
	if failure != nil {
		panic(failure)
	}
	for _, f := range made.(*Table).All {
		clear(f.(*Function).Proto.DbgSourcePositions)
	}
	s.coroutineMain = made.(*Table).At(1).(*Function)

	library := s.NewLibrary([]Export{
		{"create", func(s *State) int { return s.Return(newCoroutine(s)) }},
		{"resume", resumeProtected},
		{"running", runningCoroutine},
		{"status", func(s *State) int { return s.Return(String(s.checkCoroutine(1).status)) }},
		{"wrap", wrapCoroutine},
	})
	s.yield = made.(*Table).At(2)
	library.SetField("yield", s.yield)
	return library
}

func newCoroutine(s *State) *coroutine {
	body, ok := s.Arg(1).(*Function)
	if !ok || body.IsG || body == s.yield {
		s.ArgError(1, "Lua function expected")
	}
	s.Charge(closureBytes)
	return &coroutine{body: body, status: suspended}
}

func (s *State) checkCoroutine(i int) *coroutine {
	c, ok := s.Arg(i).(*coroutine)
	if !ok {
		s.ArgError(i, "coroutine expected")
	}
	return c
}

func runningCoroutine(s *State) int {
	if s.coroutine == nil {
		return s.Return(Nil)
	}
	return s.Return(s.coroutine)
}

func resumeProtected(s *State) int {
	c := s.checkCoroutine(1)
	s.l.Remove(1)
	failure := s.resume(c)
	s.l.Insert(Bool(failure == nil), 1)
	if failure != nil {
		s.Push(failure)
	}
	return s.Top()
}

func wrapCoroutine(s *State) int {
	c := newCoroutine(s)
	return s.Return(s.holding(s.NewFunction(func(s *State) int {
		if failure := s.resume(c); failure != nil {
			if text, ok := ToString(failure); ok {
				s.raiseText(s.Where(1) + text)
			}
			s.Raise(failure)
		}
		return s.Top()
	}), c))
}

// resume hands the stack to c, and replaces it with what c yields or returns.
// If c fails, resume returns what it raised, and otherwise Go's nil.
func (s *State) resume(c *coroutine) Value {
	resumer, from, nesting, held := s.coroutine, s.thread, s.nesting, s.held
	if c.status != suspended || nesting >= maxNesting {
		s.l.SetTop(0)
		if c.status == suspended {
			return String("C stack overflow")
		}
		return String("cannot resume " + c.status + " coroutine")
	}
	s.chargeStack(from)
	s.transfer = s.transfer[:0]
	if c.thread == nil {
		c.thread = s.takeThread()
		s.transfer = append(s.transfer, c.body)
	}
	s.transfer = append(s.transfer, s.thread.registers()...)
	s.l.SetTop(0)

	if resumer != nil {
		resumer.status = waiting
	}
	c.status, c.nesting, c.thread.waiter = active, nesting+1, from
	s.coroutine, s.nesting = c, nesting+1
	s.switchTo(c.thread)
	from.l.G.CurrentThread = from.l // the machine may remember a thread that has since been used again
	outcome, err, _ := from.l.Resume(c.thread.l, s.coroutineMain, s.transfer...)
	var failure *Error
	if outcome == vm.ResumeError {
		failure, c.status = s.caught(err), dead
	}
	s.switchTo(from)
	s.coroutine, s.nesting, s.held, c.thread.waiter = resumer, nesting, held, nil
	if resumer != nil {
		resumer.status = active
	}
	if outcome == vm.ResumeOK { // after an error its frames are still there
		c.thread.l.Dead = false
		c.thread.l.SetTop(0)
		s.keepThread(c.thread)
	}
	if c.status == dead {
		c.thread = nil
	}

	if failure != nil {
		clear(s.transfer)
		if failure.Cause != nil {
			s.throw(failure)
		}
		return failure.Value
	}
	for _, v := range s.transfer {
		s.Push(v)
	}
	clear(s.transfer)
	return nil
}

func suspend(s *State) int {
	if s.coroutine == nil || s.coroutine.nesting != s.nesting {
		s.Raise(String("attempt to yield across metamethod/C-call boundary"))
	}
	s.chargeStack(s.thread)
	s.handOver()
	s.coroutine.status = suspended
	return s.l.Yield()
}

// handOver leaves the running Func's arguments for the resumer.
func (s *State) handOver() {
	clear(s.transfer)
	s.transfer = append(s.transfer[:0], s.thread.registers()...)
}
