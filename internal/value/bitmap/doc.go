// Package bitmap treats a string as an array of bits, with bit 0 the highest of the first byte. There is no other
// layout, because GET and SETRANGE must see the same bytes. Past its end, a bitmap reads as zeros.
//
// Counting and combining have vector kernels on amd64, chosen by what the processor offers, and a portable twin
// that also finishes the bytes that do not fill a vector. Go cannot pause a goroutine inside a kernel, so each
// call of one gets a bounded block.
package bitmap
