// Package setcmd has the commands on sets.
package setcmd

// The compiler inlines a reply's methods only in a package that imports theirs.
import _ "github.com/sorreldb/sorrel/internal/resp"
