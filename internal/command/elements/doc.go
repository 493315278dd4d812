// Package elements scans and samples hashes, sets and sorted sets, with one implementation for all three.
package elements

// The compiler inlines a reply's methods only in a package that imports theirs.
import _ "github.com/sorreldb/sorrel/internal/resp"
