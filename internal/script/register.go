package script

import "github.com/sorreldb/sorrel/internal/script/lua"

// registration is the functions of the library that is being loaded.
type registration struct {
	functions []*Program
	names     map[string]bool // in lower case
	// callbacks is on the interpreter's stack, so that their variables count as the library's memory.
	callbacks *lua.Table
	poll      func() error
}

// registerAll runs a library's code, in a world that has little more than redis.register_function.
func (w *world) registerAll(text string, poll func() error) ([]*Program, error) {
	s := w.state
	body, err := s.Compile("@user_function", text)
	if err != nil {
		return nil, errorf("ERR Error compiling function: %v", err)
	}
	r, globals := &registration{names: map[string]bool{}, callbacks: s.NewTable(0, 0), poll: poll}, s.Globals()
	w.registration = r
	s.UseGlobals(w.loadGlobals)
	_, failure := s.Run(s.NewFunction(func(s *lua.State) int {
		s.Call(body)
		return 0
	}), r.callbacks)
	s.UseGlobals(globals)
	w.registration = nil
	switch {
	case failure != nil:
		text, _ := describeFailure(failure)
		return nil, errorf("ERR Error registering functions: %s", text)
	case len(r.functions) == 0:
		return nil, replyError("ERR No functions registered")
	}
	return r.functions, nil
}

func (w *world) registerFunction(s *lua.State) int {
	if w.registration == nil {
		raise(s, "redis.register_function can only be called on FUNCTION LOAD command")
	}
	var p *Program
	switch s.Top() {
	case 1:
		p = namedArguments(s)
	case 2:
		p = &Program{
			Name: textArgument(s, s.Arg(1), "first argument to redis.register_function must be a string"),
			body: functionArgument(s, s.Arg(2), "second argument to redis.register_function must be a function"),
		}
	default:
		raise(s, "wrong number of arguments to redis.register_function")
	}
	s.Charge(compiledBytes + len(p.Name))
	if !isName(p.Name) {
		s.Raise(errorTable(s, errLibraryName.Error()))
	}
	r := w.registration
	if r.names[lower(p.Name)] {
		raise(s, "Function already exists in the library")
	}
	p.world, r.names[lower(p.Name)], r.functions = w, true, append(r.functions, p)
	r.callbacks.SetField(p.Name, p.body)
	return 0
}

func namedArguments(s *lua.State) *Program {
	arguments, ok := s.Arg(1).(*lua.Table)
	if !ok {
		raise(s, "calling redis.register_function with a single argument is only applicable to Lua table (representing named arguments).")
	}
	p, named := &Program{}, false
	for key, v := range arguments.All {
		switch lower(textArgument(s, key, "named argument key given to redis.register_function is not a string")) {
		case "function_name":
			p.Name, named = textArgument(s, v, "function_name argument given to redis.register_function must be a string"), true
		case "description":
			p.Description = new(textArgument(s, v, "description argument given to redis.register_function must be a string"))
		case "callback":
			p.body = functionArgument(s, v, "callback argument given to redis.register_function must be a function")
		case "flags":
			p.Flags = flagsArgument(s, v)
		default:
			raise(s, "unknown argument given to redis.register_function")
		}
	}
	switch {
	case !named:
		raise(s, "redis.register_function must get a function name argument")
	case p.body == nil:
		raise(s, "redis.register_function must get a callback argument")
	}
	return p
}

func textArgument(s *lua.State, v lua.Value, otherwise string) string {
	text, ok := lua.ToString(v)
	if !ok {
		raise(s, otherwise)
	}
	return text
}

func functionArgument(s *lua.State, v lua.Value, otherwise string) *lua.Function {
	f, ok := v.(*lua.Function)
	if !ok {
		raise(s, otherwise)
	}
	return f
}

func flagsArgument(s *lua.State, v lua.Value) (flags Flags) {
	list, ok := v.(*lua.Table)
	if !ok {
		raise(s, "flags argument to redis.register_function must be a table representing function flags")
	}
	for i := 1; list.At(i) != lua.Nil; i++ {
		if name, _ := lua.ToString(list.At(i)); !flags.add(lower(name)) {
			raise(s, "unknown flag given")
		}
	}
	return flags
}
