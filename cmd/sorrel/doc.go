// Sorrel is a server that replaces Redis. It takes redis-server's arguments:
//
//	sorrel [file.conf] [--setting value ...] [-]
//
// This package owns what belongs to the process rather than to a server: the
// working directory, signals, the log, the PID file, the service manager and
// the Go runtime's tuning. See docs/configuration.md.
package main
