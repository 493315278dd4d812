package lua

import (
	"fmt"

	vm "github.com/yuin/gopher-lua"
)

// A Value is Nil, a Bool, Number, String, *Table, *Function or *Userdata, or a
// coroutine. It is never Go's nil. Print one with ToString: the String method
// of a Number does not give Lua's digits.
type Value = vm.LValue

// The types of Value that the virtual machine defines.
type (
	Bool     = vm.LBool
	Number   = vm.LNumber
	String   = vm.LString
	Function = vm.LFunction
)

// The two Bools.
const (
	True  = Bool(true)
	False = Bool(false)
)

// Nil is Lua's nil. Compare with ==.
var Nil = vm.LNil

// Userdata is a value with nothing but an identity, such as cjson.null.
type Userdata struct{ _ byte }

// Type makes a Userdata a Value.
func (*Userdata) Type() vm.LValueType { return vm.LTUserData }

func (*Userdata) String() string { return "userdata: (nil)" }

// TypeName returns what Lua's type function does.
func TypeName(v Value) string { return v.Type().String() }

// IsTrue reports whether v is neither nil nor false.
func IsTrue(v Value) bool {
	switch v := v.(type) {
	case Bool:
		return bool(v)
	case *vm.LNilType:
		return false
	}
	return true
}

// ToString returns the text of a string or a number.
func ToString(v Value) (string, bool) {
	switch v := v.(type) {
	case String:
		return string(v), true
	case Number:
		var text [maxNumberLen]byte
		return string(AppendNumber(text[:0], float64(v))), true
	}
	return "", false
}

// Describe returns what tostring does for a value without a metatable.
func Describe(v Value) string {
	if text, ok := ToString(v); ok {
		return text
	}
	return v.String()
}

func address(v Value) string { return fmt.Sprintf("%s: %p", TypeName(v), v) }
