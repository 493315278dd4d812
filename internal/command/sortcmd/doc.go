// Package sortcmd has SORT, which reads lists, sets and sorted sets, and through patterns any string or hash.
package sortcmd

// The compiler inlines a reply's methods only in a package that imports theirs.
import _ "github.com/sorreldb/sorrel/internal/resp"
