// Package stringcmd has the commands on strings, and on what is kept in them: counters, bitmaps and HyperLogLogs.
package stringcmd
