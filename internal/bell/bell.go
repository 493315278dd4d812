// Package bell wakes a goroutine without waiting for it.
package bell

// Bell is heard by one goroutine, which receives from it. Rings that it has not yet heard count as one.
type Bell chan struct{}

// New returns a Bell that has not been rung.
func New() Bell { return make(Bell, 1) }

// Ring never waits.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}
