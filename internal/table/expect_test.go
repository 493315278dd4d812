package table

import "testing"

func TestExpectSizesATableOnceAndBelievesNoLie(t *testing.T) {
	for _, c := range []struct{ claimed, given int }{{200, 200}, {5000, 5000}, {50_000, 50_000}, {50_000, 4000}, {100, 5000}, {1 << 30, 5000}} {
		f, rebuilds := newFixture(t), 0
		for key := range int64(c.given) {
			f.put(key, 1000+key)
			before := f.version
			if f.Expect(f.c, f, c.claimed); f.version != before {
				rebuilds++
			}
		}
		if bytes := f.Bytes(f.c.Heap); rebuilds > 1 || c.claimed == c.given && (rebuilds == 0 || bytes > 11*c.given) || bytes > 11*trustedShare*c.given {
			t.Errorf("%+v: %d rebuilds, and %d bytes", c, rebuilds, bytes)
		}
		due := 0
		for f.NextDue() < 1100 {
			due += len(f.Sweep(f.c.Heap, f, 1099, nil))
		}
		if due != 100 {
			t.Errorf("%+v: %d entries fell due, want 100", c, due)
		}
		for key := range int64(c.given) {
			f.remove(key)
		}
	}
}
