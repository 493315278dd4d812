// Package stringcmd has the commands on strings, and on what is kept in them: counters, bitmaps and HyperLogLogs.
package stringcmd

// The compiler inlines a reply's methods only in a package that imports theirs.
import _ "github.com/sorreldb/sorrel/internal/resp"
