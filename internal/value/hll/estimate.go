package hll

import (
	"bytes"
	"math"
)

// Registers is a sketch's registers, or the highest of several sketches', a byte each.
type Registers [RegisterCount]uint8

// InUse returns how many registers are not zero.
func (r *Registers) InUse() int { return len(r) - bytes.Count(r[:], []byte{0}) }

// histogram counts the registers that hold each value.
type histogram [registerMask + 1]int

func tallyPortable(h *histogram, r *Registers) {
	// Neighbours are often equal, and would wait for each other's increments of one counter.
	var lanes [4][len(h)]uint16
	for i, rank := range r {
		lanes[i%len(lanes)][rank&registerMask]++
	}
	for i := range lanes {
		for rank, n := range &lanes[i] {
			h[rank] += int(n)
		}
	}
}

// Count estimates the number of distinct elements.
func (r *Registers) Count() int64 {
	var h histogram
	tally(&h, r)
	return h.estimate()
}

// Count estimates the number of distinct elements, whatever the header says.
func (s *Sketch) Count() (int64, error) {
	if s.IsDense() {
		var r Registers
		mergeDense(&r, s.dense())
		return r.Count(), nil
	}
	var h histogram
	err := s.sparse().tally(&h)
	return h.estimate(), err
}

// estimate is the improved raw estimator of Ertl's "New cardinality estimation algorithms for HyperLogLog
// sketches". The conversions round each product, so that no processor fuses it with a sum and counts otherwise.
func (h *histogram) estimate() int64 {
	const m, alpha = float64(RegisterCount), 0.5 / math.Ln2
	z := float64(m * tau(1-float64(h[maxRank])/m))
	for rank := maxRank - 1; rank > 0; rank-- {
		z = float64((z + float64(h[rank])) / 2)
	}
	z += float64(m * sigma(float64(h[0])/m))
	if count := math.Round(alpha * m * m / z); count < 1<<63 {
		return int64(count)
	}
	return math.MinInt64 // what Redis makes of registers that no elements could have set
}

// sigma corrects for the share x of registers that are still zero.
func sigma(x float64) float64 {
	if x == 1 {
		return math.Inf(1)
	}
	for sum, weight := x, 1.0; ; weight *= 2 {
		x *= x
		next := sum + float64(x*weight)
		if next == sum {
			return sum
		}
		sum = next
	}
}

// tau corrects for the share 1-x of registers that can rise no further.
func tau(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	for sum, weight := 1-x, 0.5; ; weight /= 2 {
		x = math.Sqrt(x)
		next := sum - float64((1-x)*(1-x)*weight)
		if next == sum {
			return sum / 3
		}
		sum = next
	}
}
