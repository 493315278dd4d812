package lua

import (
	vm "github.com/yuin/gopher-lua"
)

// Options are the choices of a State's host.
type Options struct {
	// Hook is called every few thousand instructions, and as often during long
	// library calls. An error from it ends the run, whatever the script does to
	// catch it. It must not use the State.
	Hook func() error
	// MemoryBytes limits what a script can reach. Zero means DefaultMemoryBytes.
	MemoryBytes int
	// Room may lower that limit. It is asked once in a run, before much is allocated.
	Room func() int
}

// State is one sandboxed Lua world, for one goroutine at a time. It runs any
// number of scripts, one after another.
type State struct {
	l *vm.LState // the stack of the running thread
	meter
	thread  *thread
	spare   []*thread // for protected calls and coroutines
	nesting int       // calls from Go into Lua that have not returned

	take func(Value) // for the run that is starting

	coroutine *coroutine // the running one, if any
	transfer  []Value    // on their way to or from it

	globals    *Table
	bound      map[string]Value // globals that the compiler takes for constants
	stringMeta *Table

	random            uint64
	collectorSettings [2]int // which have no effect

	// Functions that the package must know by sight.
	operators                 [operatorKinds]*Function
	trampoline, coroutineMain *Function // the bottoms of stacks
	pairs, ipairs, yield      Value

	shortcuts map[Value]Shortcut
	operands  [maxShortcutArgs]Value
	joined    [256]byte

	arena arena
	loose []Number

	// Values that are made once, because making a Value allocates.
	small     [smallNumbers]Value
	letters   [256]Value
	typeNames [vm.LTChannel]Value
}

// New returns a State whose globals hold the standard libraries. The host adds
// its own, and then calls Seal.
func New(options Options) *State {
	s := &State{meter: newMeter(options), random: firstRandomState, collectorSettings: [2]int{200, 200}}
	for i := range s.small {
		s.small[i] = Number(i)
	}
	for i := range s.letters {
		s.letters[i] = String([]byte{byte(i)})
	}
	for i := range s.typeNames {
		s.typeNames[i] = String(vm.LValueType(i).String())
	}
	s.globals, s.shortcuts = s.NewTable(0, 0), map[Value]Shortcut{}
	s.startMachine()
	for kind := range operatorKinds {
		s.operators[kind] = s.newOperator(kind.build())
	}
	s.openLibraries()
	s.addShortcuts()
	return s
}

// Globals returns the table of global variables. The host may write to it even
// when it is sealed, as it does for KEYS and ARGV.
func (s *State) Globals() *Table { return s.globals }

// UseGlobals makes t the table of global variables, for all code.
func (s *State) UseGlobals(t *Table) { s.globals = t }

// Seal freezes t, and makes it an error to read a key that it lacks.
func (s *State) Seal(t *Table) {
	t.meta = s.NewLibrary([]Export{{"__index", missingGlobal}})
	t.Freeze()
}

func missingGlobal(s *State) int {
	if s.Top() != 2 {
		s.Errorf("Wrong number of arguments to luaProtectedTableError")
	}
	name, ok := ToString(s.Arg(2))
	if !ok {
		s.Errorf("Second argument to luaProtectedTableError must be a string or number")
	}
	s.Errorf("Script attempted to access nonexistent global variable '%s'", beforeNUL(name))
	return 0
}

// BindGlobals promises that the globals which exist now, and the contents of
// the frozen tables among them, will never change. Code compiled afterwards
// holds them as constants, so that redis.call costs no lookup. Globals that are
// set later are looked up each time.
func (s *State) BindGlobals() {
	s.bound = map[string]Value{}
	for key, v := range s.globals.All {
		s.bound[Describe(key)] = v
	}
}

// A Func is a Lua function written in Go. It reads its arguments with Arg and
// the Check methods, pushes its results, and returns how many there are.
type Func func(s *State) int

// NewFunction returns f as a Value.
func (s *State) NewFunction(f Func) *Function {
	return &Function{IsG: true, GFunction: func(*vm.LState) int {
		s.burst = 0
		return f(s)
	}}
}

// An Export is a function of a library.
type Export struct {
	Name string
	Func Func
}

// NewLibrary returns a table of functions.
func (s *State) NewLibrary(exports []Export) *Table {
	t := s.NewTable(0, len(exports))
	for _, e := range exports {
		t.SetField(e.Name, s.NewFunction(e.Func))
	}
	return t
}
