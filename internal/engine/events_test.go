package engine

import "testing"

// As under notify-keyspace-events Sm, which names a channel for subkeys but no change.
func TestSubkeysAreNotKeptForChangesThatNoOneHearsOf(t *testing.T) {
	f := newFixture(t)
	f.SetInterest(Subkeys | Misses)
	f.mustShort(nil, func(tx *Tx) { tx.Subkey([]byte("field")) })
	if n := &f.Worker(0).tx.news; len(n.subkeys)+len(n.names) > 0 {
		t.Errorf("the worker still holds %q", n.subkeys)
	}
}
