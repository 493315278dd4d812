package hll

import (
	"math/rand/v2"
	"testing"
)

// The other tests reach only the best kernels that the processor has.
func TestAVX2KernelsMatchTheBest(t *testing.T) {
	if !Vectorised() {
		t.Skip("the processor has no AVX2")
	}
	var d dense
	var got, want Registers
	random := rand.NewChaCha8([32]byte{})
	for range 3 {
		_, _ = random.Read(d[:]) // never fails
		mergeDenseAVX2(&got, &d)
		if mergeDense(&want, &d); got != want {
			t.Fatal("the merges differ")
		}
		for first := range registerMask + 1 {
			if block := (*tallyBlock)(got[:]); countFourAVX2(block, first) != countFour(block, first) {
				t.Fatalf("the counts from %d differ", first)
			}
		}
	}
}
