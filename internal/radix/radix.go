// Package radix sorts items by 64-bit keys without comparing them, and asks its caller only about ties.
package radix

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Item is something to sort, such as an index or a reference, and its key.
type Item struct{ Key, Value uint64 }

// FloatKey returns a key that orders as a number does. Both zeros have the same one.
func FloatKey(f float64) uint64 {
	if f == 0 {
		return 1 << 63
	}
	word := math.Float64bits(f)
	return word ^ (uint64(int64(word)>>63) | 1<<63)
}

// TextKey returns a key that is not greater than that of any later string.
func TextKey(text []byte) uint64 {
	var start [8]byte
	copy(start[:], text)
	return binary.BigEndian.Uint64(start[:])
}

// Sort orders items by their keys, and those with one key by comparing their values.
func Sort(items []Item, compare func(a, b uint64) int) {
	deal(items, nil)
	for len(items) > 1 {
		tied := 1
		for tied < len(items) && items[tied].Key == items[0].Key {
			tied++
		}
		if tied > 1 {
			slices.SortFunc(items[:tied], func(a, b Item) int { return compare(a.Value, b.Value) })
		}
		items = items[tied:]
	}
}

const pileBits, fewItems = 8, 32

// deal puts items in piles by the leading bits in which their keys differ, and then does the same to each pile. A level
// takes pileBits off the keys' span, which bounds the depth.
func deal(items, spare []Item) {
	if len(items) <= fewItems {
		insertEach(items)
		return
	}
	least, most, sorted := items[0].Key, items[0].Key, true
	for _, item := range items {
		least, most, sorted = min(least, item.Key), max(most, item.Key), sorted && item.Key >= most
	}
	if sorted {
		return
	}
	if spare == nil {
		spare = make([]Item, len(items))
	}
	shift := max(bits.Len64(most-least)-pileBits, 0)
	var next [1<<pileBits + 1]int
	for _, item := range items {
		next[(item.Key-least)>>shift+1]++
	}
	for pile := 1; pile < len(next); pile++ {
		next[pile] += next[pile-1]
	}
	for _, item := range items {
		at := &next[(item.Key-least)>>shift]
		spare[*at] = item
		*at++
	}
	copy(items, spare)
	start := 0
	for _, end := range next[:1<<pileBits] {
		if end-start > 1 {
			deal(items[start:end], spare)
		}
		start = end
	}
}

func insertEach(items []Item) {
	for i, item := range items {
		for ; i > 0 && items[i-1].Key > item.Key; i-- {
			items[i] = items[i-1]
		}
		items[i] = item
	}
}
