// Package listcmd has the commands on lists.
package listcmd

// The compiler inlines a reply's methods only in a package that imports theirs.
import _ "github.com/sorreldb/sorrel/internal/resp"
