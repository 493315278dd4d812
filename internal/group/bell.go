package group

// bell wakes one goroutine. Rings that it has not yet heard count as one.
type bell chan struct{}

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}
