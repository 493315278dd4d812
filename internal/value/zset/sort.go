package zset

import (
	"math/bits"
	"slices"
)

// sortByKey is slices.SortFunc for an order that begins with the keys. It first deals the items out by the leading
// bits in which their keys differ, which takes no comparisons.
func sortByKey(items []ranked, compare func(a, b ranked) int) {
	if !slices.IsSortedFunc(items, compare) {
		dealAndSort(items, nil, compare)
	}
}

func dealAndSort(items, spare []ranked, compare func(a, b ranked) int) {
	const pileBits, fewItems = 8, 48
	least, most := ^uint64(0), uint64(0)
	for _, item := range items {
		least, most = min(least, item.key), max(most, item.key)
	}
	if len(items) <= fewItems || least == most {
		slices.SortFunc(items, compare)
		return
	}
	if spare == nil {
		spare = make([]ranked, len(items))
	}
	// Each level takes pileBits off the keys' span, which bounds the depth.
	shift := max(bits.Len64(most-least)-pileBits, 0)
	var next [1<<pileBits + 1]int
	for _, item := range items {
		next[(item.key-least)>>shift+1]++
	}
	for pile := 1; pile < len(next); pile++ {
		next[pile] += next[pile-1]
	}
	for _, item := range items {
		at := &next[(item.key-least)>>shift]
		spare[*at] = item
		*at++
	}
	copy(items, spare)
	start := 0
	for _, end := range next[:1<<pileBits] {
		if end-start > 1 {
			dealAndSort(items[start:end], spare, compare)
		}
		start = end
	}
}
