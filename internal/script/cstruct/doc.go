// Package cstruct is the Lua library "struct", which packs numbers and strings as C lays them out. Sizes, the native
// byte order and the conversion of numbers that do not fit are those of x86-64 on every machine.
package cstruct
