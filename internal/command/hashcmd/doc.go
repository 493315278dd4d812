// Package hashcmd has the commands on hashes, and on the expiry of their fields.
package hashcmd

// The compiler inlines a reply's methods only in a package that imports theirs.
import _ "github.com/sorreldb/sorrel/internal/resp"
