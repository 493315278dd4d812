// Package cjson is the Lua library of that name, with the results and messages that Redis's has.
//
// Package encoding/json would not do: this dialect reads numbers as C's strtod does, passes any bytes through strings,
// and builds tables one key at a time, which decides the order that scripts see them in.
package cjson
