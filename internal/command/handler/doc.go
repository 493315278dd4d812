// Package handler is what a command on data is written against: its declaration, the Call that it is given, and the
// arguments, errors and steps that several families share. A family, such as package hashcmd, imports this and its value
// type, and knows nothing of clients, users, replicas or the journal.
//
// A handler reads like its command's manual page: parse, look up, change, reply. It takes no lock and formats
// no RESP. Until its first change it may be abandoned and run again, so it validates everything first, and
// announces any work that grows with the data through Tx.Afford. Work that grows only with the request needs
// no announcing: a large request never runs on a loop.
//
// It reports each change with Entry.Changed. If its request would not do the same when replayed, as with a relative
// time or a draw by chance, it states a Tx.Effect that would.
//
// An error that a handler returns replaces whatever it has replied so far.
package handler
