// Package keycmd has the commands on keys of any type: their names, expiry and payloads.
package keycmd

// The compiler inlines a reply's methods only in a package that imports theirs.
import _ "github.com/sorreldb/sorrel/internal/resp"
