package lua

import (
	"strings"

	vm "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// Compile turns source into a function, which only this State can run. The
// chunk's name is as in Lua: "@user_script" appears in messages as
// "user_script". An error's text is Lua's, position included.
func (s *State) Compile(name, source string) (*Function, error) {
	tree, err := parse.Parse(strings.NewReader(source), name)
	if err != nil {
		return nil, err
	}
	proto, err := vm.Compile(tree, name)
	if err != nil {
		return nil, err
	}
	return &Function{Proto: proto}, nil
}
