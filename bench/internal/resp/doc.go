// Package resp is the benchmark's side of RESP: it encodes commands, counts
// replies without decoding them, and has a small blocking client for the work
// around a measurement. It shares no code with the server that it measures.
package resp
