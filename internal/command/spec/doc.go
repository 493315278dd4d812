// Package spec is the descriptive half of a command's declaration: its name,
// arity, flags, key positions and syntax. Locking, COMMAND, access control and
// the reference all derive from it.
//
//	spec.Spec{
//		Name: "getex", Arity: -2, Flags: spec.Write | spec.Fast, Group: spec.String,
//		Keys:   []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
//		Syntax: "key [expiration=(EX seconds:int | PERSIST)]",
//	}
//
// A Spec is plain data that never changes once declared. The package knows
// nothing of handlers or RESP. Positions count from the command's name, at 0.
package spec
