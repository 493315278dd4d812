// Package script is Redis's programming model on top of Lua: cached scripts, libraries of functions, the redis
// table that they call the server through, and the conversions between replies and Lua's values.
//
// A Runtime has two worlds, each a sandboxed interpreter that is made on first use: one for scripts, in which nothing
// outlasts a run, and one for functions, whose libraries keep their local variables. A Program is compiled once, for
// its world. The server sees none of the interpreter: it gives Program.Run a Host, and gets a reply.
//
// A run that can keep nothing reuses the memory of its values, so none may be held after Program.Run.
//
// The package takes no locks. Whatever runs a Program or changes a Runtime must have it to itself, which the engine's
// gate ensures. Errors are replies, and start with their code.
package script
