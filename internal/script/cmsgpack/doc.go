// Package cmsgpack is the Lua library of that name, with the results and messages that Redis's has. Like that one, it
// knows only the types that MessagePack had before binary strings and extensions.
package cmsgpack
