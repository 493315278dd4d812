package handler

// IndexRange is a start and a stop as LRANGE and ZRANGE take them: both are included, and a negative one
// counts from the end.
type IndexRange struct{ start, stop int64 }

// IndexRange parses Args[i] and Args[i+1].
func (c *Call) IndexRange(i int) (r IndexRange, err error) {
	if r.start, err = c.Int(i); err == nil {
		r.stop, err = c.Int(i + 1)
	}
	return r, err
}

// Within returns the first index and the number of the elements that the range picks from a sequence.
// Both are 0 if it picks none.
func (r IndexRange) Within(length int) (first, count int) {
	n := int64(length)
	if r.start < 0 {
		r.start = max(r.start+n, 0)
	}
	if r.stop < 0 {
		r.stop += n
	}
	if r.stop = min(r.stop, n-1); r.start > r.stop {
		return 0, 0
	}
	return int(r.start), int(r.stop - r.start + 1)
}
