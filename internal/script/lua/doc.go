// Package lua is Lua 5.1 as Redis runs it, in a sandbox with limits.
//
// The code generator and the virtual machine, here "the machine", are
// gopher-lua's. No other package sees them. The machine keeps registers, calls,
// closures, loops, comparisons, some sums and coroutines. What it gets wrong, or
// cannot limit, is taken from it:
//
//   - The parser builds the machine's syntax tree, but only in shapes that it
//     compiles correctly, and gives Lua's syntax errors. A node's line is the
//     index of a site, from which errors take the true line and variables' names.
//   - Tables are this package's, since scripts see Lua's layout through next
//     and #. Indexing, constructors, concatenation and most arithmetic become
//     calls of operators, which are Go functions.
//   - Every type has a hidden metatable, which brings coercions, metamethods
//     and type errors here.
//   - The libraries are this package's, so nothing can reach a file or the system.
//   - Whatever allocates charges the meter first. When the charges might have
//     reached the limit, a census counts what the script can still reach.
//   - The linker puts ticks into loops, functions and comparisons, and the
//     libraries spend fuel as they work. Both lead to the host's hook.
//
// Three things save time. A local that only names a known function or table,
// and a function that needs no closure, become constants. A call of an operator
// or a common function, and the lookup of a method, first tries a Shortcut,
// which needs no frame and works on the machine's registers in place. And a run
// that can keep nothing takes its first values from an arena.
//
// A State belongs to one goroutine at a time. Errors are panics inside Run, so
// a Func need not check for them, and must not hold a lock across a call that may raise.
package lua
