package radix

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortAgreesWithComparing(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 1))
		items, width, base := make([]Item, rng.IntN(1<<rng.IntN(13))), rng.IntN(64), rng.Uint64()
		for i := range items {
			items[i] = Item{base + rng.Uint64()>>width>>(rng.IntN(2)*rng.IntN(64)), rng.Uint64()}
		}
		want := slices.SortedFunc(slices.Values(items), func(a, b Item) int {
			return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Value, b.Value))
		})
		if Sort(items, cmp.Compare); !slices.Equal(items, want) {
			t.Fatalf("seed %d: %d items are out of order", seed, len(items))
		}
	}
}
