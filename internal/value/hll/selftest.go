package hll

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/sorreldb/sorrel/internal/value"
)

// SelfTest adds a million elements to a sketch, and checks at each power of ten that the kernels in use agree with
// their portable twins and with plain registers, and that the count is near the truth.
func SelfTest() error {
	const elements, maxSparseBytes = 1_000_000, 3000
	s := newLoose([]byte(Empty))
	var want Registers
	var element []byte
	for n, checkAt := 1, 1; n <= elements; n++ {
		element = strconv.AppendInt(element[:0], int64(n), 10)
		index, rank := locate(element)
		want[index] = max(want[index], rank)
		_, err := s.Add(element, maxSparseBytes)
		if err == nil && n == checkAt {
			err, checkAt = s.check(&want, n), checkAt*10
		}
		if err != nil {
			return fmt.Errorf("after %d elements: %w", n, err)
		}
	}
	return nil
}

// newLoose returns a sketch that belongs to no key, unchecked.
func newLoose(bytes []byte) Sketch {
	body := value.NewLoose(nil)
	copy(body.Resize(len(bytes)), bytes)
	return Sketch{body, body.Bytes()}
}

func (s *Sketch) check(want *Registers, elements int) error {
	const standardError, deviations = 0.0081, 5
	var got Registers
	if err := s.MergeInto(&got); err != nil || got != *want {
		return errors.New("the registers are wrong")
	}
	if err := checkKernels(want); err != nil {
		return err
	}
	count, err := s.Count()
	if err != nil || count != want.Count() || math.Abs(float64(count)/float64(elements)-1) > standardError*deviations {
		return fmt.Errorf("the count is %d", count)
	}
	return nil
}

func checkKernels(r *Registers) error {
	var packs [2]dense
	var merges [2]Registers
	var tallies [2]histogram
	packDense(&packs[0], r)
	packDensePortable(&packs[1], r)
	mergeDense(&merges[0], &packs[0])
	mergeDensePortable(&merges[1], &packs[0])
	tally(&tallies[0], r)
	tallyPortable(&tallies[1], r)
	if packs[0] != packs[1] || merges[0] != *r || merges[1] != *r || tallies[0] != tallies[1] {
		return errors.New("a kernel differs from its portable twin")
	}
	return nil
}
