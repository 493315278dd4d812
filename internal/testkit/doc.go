// Package testkit gives tests a plain RESP client and a real Redis to ask.
//
// It imports nothing else of Sorrel, so a fault in the server's own codec
// cannot hide itself, and any package's tests may use it. Every wait has a
// deadline.
package testkit
