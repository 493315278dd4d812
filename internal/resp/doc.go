// Package resp reads requests and writes replies in Redis's protocol, versions 2 and 3.
//
// Requests are parsed in place: arguments are slices of the input, and valid for as long as it is.
// For a script, a Writer keeps typed values instead of text. The package does no I/O.
package resp
