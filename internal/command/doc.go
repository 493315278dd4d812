// Package command declares and runs the commands, a file per family.
//
// A handler reads like its command's manual page: parse, look up, change, reply. It takes no lock and formats
// no RESP. Until its first change it may be abandoned and run again, so it validates everything first, and
// announces any work that grows with the data through Tx.Afford. Work that grows only with the request needs
// no announcing: a large request never runs on a loop.
//
// An error that a handler returns replaces whatever it has replied so far.
package command
