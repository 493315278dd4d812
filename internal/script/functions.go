package script

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"
)

// Library is one FUNCTION LOAD.
type Library struct {
	Name, Source string
	// Functions are in the order that they were registered.
	Functions []*Program
}

// Functions holds the libraries.
type Functions struct {
	options Options
	world   *world
	catalog
	shown atomic.Pointer[Totals]
}

type catalog struct {
	libraries map[string]*Library
	functions map[string]*Program // by name in lower case
	bytes     int
}

// Totals sums up the libraries. Bytes is an estimate of their code's memory.
type Totals struct{ Libraries, Functions, Bytes int }

// Totals may be called at any time.
func (f *Functions) Totals() Totals {
	if t := f.shown.Load(); t != nil {
		return *t
	}
	return Totals{}
}

func (f *Functions) show() { f.shown.Store(&Totals{len(f.libraries), len(f.functions), f.bytes}) }

// Find returns the function with a name, in any case, or nil.
func (f *Functions) Find(name []byte) *Program {
	var room [64]byte
	return f.functions[string(appendLower(room[:0], name))]
}

// Libraries returns the libraries, by name.
func (f *Functions) Libraries() []*Library {
	return slices.SortedFunc(maps.Values(f.libraries), func(a, b *Library) int { return strings.Compare(a.Name, b.Name) })
}

// Sources returns all that is needed to load the libraries again.
func (f *Functions) Sources() (sources []string) {
	for _, library := range f.Libraries() {
		sources = append(sources, library.Source)
	}
	return sources
}

// Policy says what becomes of the libraries that are there when others are loaded.
type Policy uint8

// The policies.
const (
	Append  Policy = iota // they stay, and a new one may not have the same name
	Replace               // one with the same name as a new one goes
	Flush                 // all go
)

// Load adds a library, or fails and changes nothing. poll is as in Host, for the code that registers the functions.
func (f *Functions) Load(source string, policy Policy, poll func() error) (*Library, error) {
	library, err := f.build(&f.catalog, source, policy, poll)
	if err == nil {
		err = f.add(library)
		f.show()
	}
	return library, err
}

// Restore is Load for several libraries at once.
func (f *Functions) Restore(sources []string, policy Policy, poll func() error) error {
	var incoming, merged catalog
	for _, source := range sources {
		library, err := f.build(&incoming, source, Append, poll)
		if err == nil {
			err = incoming.add(library)
		}
		if err != nil {
			return err
		}
	}
	for name, library := range f.libraries {
		switch {
		case policy == Append && incoming.libraries[name] != nil:
			return errorf("ERR Library %s already exists", name)
		case policy != Flush && incoming.libraries[name] == nil:
			merged.insert(library)
		}
	}
	for _, library := range incoming.libraries {
		if err := merged.add(library); err != nil {
			return err
		}
	}
	f.catalog = merged
	f.show()
	return nil
}

// build runs a library's code, if its name is free among others.
func (f *Functions) build(others *catalog, source string, policy Policy, poll func() error) (*Library, error) {
	name, text, err := parseLibrary(source)
	if err != nil {
		return nil, err
	}
	if policy == Append && others.libraries[name] != nil {
		return nil, errorf("ERR Library '%s' already exists", name)
	}
	if f.world == nil {
		f.world = newFunctionWorld(f.options)
	}
	functions, err := f.world.registerAll(text, poll)
	return &Library{name, source, functions}, err
}

// Delete removes a library, and reports whether there was one.
func (f *Functions) Delete(name string) bool {
	found := f.remove(name)
	f.show()
	return found
}

// Flush removes every library.
func (f *Functions) Flush() {
	f.world, f.catalog = nil, catalog{}
	f.show()
}

// add puts a library in the place of any with its name, unless another has one of its functions.
func (c *catalog) add(library *Library) error {
	old := c.libraries[library.Name]
	c.remove(library.Name)
	for _, function := range library.Functions {
		if c.functions[lower(function.Name)] != nil {
			if old != nil {
				c.insert(old)
			}
			return errorf("ERR Function %s already exists", function.Name)
		}
	}
	c.insert(library)
	return nil
}

func (c *catalog) insert(library *Library) {
	if c.libraries == nil {
		c.libraries, c.functions = map[string]*Library{}, map[string]*Program{}
	}
	c.libraries[library.Name], c.bytes = library, c.bytes+compiledSize(library.Source)
	for _, function := range library.Functions {
		c.functions[lower(function.Name)] = function
	}
}

func (c *catalog) remove(name string) bool {
	library := c.libraries[name]
	if library == nil {
		return false
	}
	delete(c.libraries, name)
	c.bytes -= compiledSize(library.Source)
	for _, function := range library.Functions {
		delete(c.functions, lower(function.Name))
	}
	return true
}
