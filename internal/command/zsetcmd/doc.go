// Package zsetcmd has the commands on sorted sets, and on the places that are kept in them.
package zsetcmd

// The compiler inlines a reply's methods only in a package that imports theirs.
import _ "github.com/sorreldb/sorrel/internal/resp"
