// Package survey sums up a stream of keys in bounded memory: which are the biggest, and which names weigh the most.
//
// A Tally is the Space-Saving algorithm with weights. It follows a fixed number of names in a heap, lightest first.
// When a new name finds it full, it takes the place of the lightest and inherits that weight as doubt. So any name
// with more than 1/capacity of the whole weight is there, whatever the order, and every figure has a known error.
//
// Nothing here is safe for concurrent use.
package survey

// MaxNameBytes is how much of a name is kept. Names that differ only after that are still told apart.
const MaxNameBytes = 1 << 10

func cut(name []byte) []byte { return name[:min(len(name), MaxNameBytes)] }
