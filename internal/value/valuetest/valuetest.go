// Package valuetest gives tests of off-heap structures a heap that is checked for leaks.
package valuetest

import (
	"hash/maphash"
	"testing"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/value"
)

// NewEnv returns a heap that must be empty again when the test ends.
func NewEnv(t testing.TB) *value.Env {
	t.Helper()
	heap, err := mem.NewHeap()
	if err != nil {
		t.Fatal(err)
	}
	env := &value.Env{Cache: heap.NewCache(), Seed: maphash.MakeSeed()}
	t.Cleanup(func() {
		if env.Flush(); heap.Stats().Used != 0 && !t.Failed() {
			t.Errorf("%d bytes leaked", heap.Stats().Used)
		}
		if err := heap.Close(); err != nil {
			t.Error(err)
		}
	})
	return env
}
