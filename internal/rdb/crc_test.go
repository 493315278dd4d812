package rdb

import (
	"math/rand/v2"
	"testing"
)

func TestChecksumAgreesWithItsPortableTwin(t *testing.T) {
	random, data := rand.NewChaCha8([32]byte{}), make([]byte, 5000)
	_, _ = random.Read(data) // it cannot fail
	for n := range len(data) - 7 {
		sum, piece := random.Uint64(), data[n%7:][:n]
		if got, want := Checksum(sum, piece), checksumPortable(sum, piece); got != want {
			t.Fatalf("%d bytes give %x, want %x", n, got, want)
		}
	}
}
