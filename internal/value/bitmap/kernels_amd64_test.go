package bitmap

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"golang.org/x/sys/cpu"
)

func TestKernelsMatchTheirTwins(t *testing.T) {
	if !cpu.X86.HasAVX2 {
		t.Skip("the processor has no AVX2")
	}
	r := rand.New(rand.NewPCG(1, 2))
	for n := strideBytes; n < 20*strideBytes; n += 1 + r.IntN(9) {
		skew := r.IntN(64)
		a, b := randomBitmap(r, n+skew)[skew:], randomBitmap(r, n)
		whole := n &^ (strideBytes - 1)
		if got, want := countAVX2(&a[0], whole), countPortable(a[:whole]); got != want {
			t.Fatalf("AVX2 counts %d in %d bytes, want %d", got, whole, want)
		}
		if got, want := count(a), countPortable(a); got != want {
			t.Fatalf("the best kernel counts %d in %d bytes, want %d", got, n, want)
		}
		for _, op := range []Operator{And, Or, Xor, Diff} {
			got, want := make([]byte, n+strideBytes), make([]byte, n+strideBytes)
			apply(op, got[:n], a, b)
			if applyPortable(op, want[:n], a, b); !bytes.Equal(got, want) {
				t.Fatalf("operator %d differs on %d bytes", op, n)
			}
		}
	}
}
