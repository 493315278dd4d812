package hll

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSelfTest(t *testing.T) {
	if err := SelfTest(); err != nil {
		t.Error(err)
	}
}

func TestKernelsMatchTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for least := range registerMask + 1 {
		var r, other, want Registers
		for i := range r {
			r[i], other[i] = uint8(least+random.IntN(registerMask+1-least)), uint8(random.IntN(registerMask+1))
			want[i] = max(r[i], other[i])
		}
		if err := checkKernels(&r); err != nil {
			t.Fatalf("with registers from %d: %v", least, err)
		}
		var d dense
		packDense(&d, &r)
		if mergeDense(&other, &d); other != want {
			t.Fatalf("with registers from %d, a merge does not keep the higher", least)
		}
	}
}

// Crowded registers make runs split and join, which real elements seldom do.
func TestSparseEditsMatchPlainRegisters(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 200 {
		var want, got Registers
		s, width := newLoose([]byte(Empty)), RegisterCount>>random.IntN(11)
		first := []int{0, RegisterCount - width}[round%2]
		for range random.IntN(1500) {
			index, rank := first+random.IntN(width), uint8(1+random.IntN(1+round%34))
			if s.IsDense() {
				break
			}
			if changed, err := s.raiseSparse(&place{}, index, rank, 3000); err != nil || changed != (rank > want[index]) {
				t.Fatalf("round %d: raising %d to %d gave %v, %v", round, want[index], rank, changed, err)
			}
			want[index] = max(want[index], rank)
		}
		if err := s.MergeInto(&got); err != nil || got != want {
			t.Fatalf("round %d: the registers are wrong (%v)", round, err)
		}
		resumed, afresh := newLoose([]byte(Empty)), newLoose([]byte(Empty))
		resumed.Assign(&want, false, 3000)
		for index, rank := range &want {
			if afresh.IsDense() {
				afresh.dense().raise(index, rank)
			} else if rank > 0 {
				_, _ = afresh.raiseSparse(&place{}, index, rank, 3000) // a failure shows in the bytes
			}
		}
		if !bytes.Equal(resumed.bytes, afresh.bytes) {
			t.Fatalf("round %d: resuming the search changes the bytes", round)
		}
	}
}

func FuzzDamagedSketches(f *testing.F) {
	for _, runs := range []string{"", "\x7f\xff", "\x7f", "\x7f\xff\x80", "`\xf3\x80P\xb1\x84K\xfb\x80BZ", "@@@@@@@@@@@@@@@@@@@@\xff\x01\x7f\x00"} {
		f.Add([]byte(Empty[:headerBytes]+runs), []byte("element"))
	}
	f.Add([]byte(Empty[:headerBytes]+"\xfb\x1e@\xd3\x9d\xd7\x00\x80\x7f"), []byte("0")) // whole, though its last run is cut short
	f.Fuzz(func(t *testing.T, text, element []byte) {
		s, ok := Open(newLoose(text).body)
		if !ok {
			return
		}
		var before, after Registers
		index, rank := locate(element)
		whole := s.MergeInto(&before) == nil
		if _, err := s.Count(); (err == nil) != whole {
			t.Fatalf("counting gives %v, unlike merging", err)
		}
		if !s.IsDense() {
			s.Describe()
			checkApproach(t, &s, index)
		}
		if target := newLoose(text); whole {
			want := before
			want[index] = max(want[index], rank)
			if target.Assign(&want, false, 40); target.MergeInto(&after) != nil || after != want {
				t.Fatal("a merge into a whole sketch lost a register")
			}
			after = Registers{}
		}
		changed, err := s.Add(element, 40)
		if !changed && !slices.Equal(s.bytes, text) {
			t.Fatal("the bytes changed in secret")
		}
		before[index] = max(before[index], rank)
		if whole && (err != nil || s.MergeInto(&after) != nil || after != before) {
			t.Fatalf("adding damaged a whole sketch (%v)", err)
		}
	})
}

// checkApproach compares both quick searches with single steps.
func checkApproach(t *testing.T, s *Sketch, index int) {
	for _, got := range []place{s.sparse().approach(place{}, index), leap(s.bytes, place{}, index)} {
		var want place
		for want.at < got.at {
			r := s.sparse().runAt(want.at)
			want = place{want.at + r.size, want.index + r.length}
		}
		if got != want || got.index > index {
			t.Fatalf("the approach to %d ends at %v, and single steps at %v", index, got, want)
		}
	}
}

func TestApproachOverAnyBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for round := range 5000 {
		text := []byte(Empty)[:headerBytes]
		text[staleAt] = byte(round)
		for range random.IntN(300) {
			c := byte(random.Uint32())
			if c>>6 == 1 { // or the registers would end at once
				c &= []byte{0x41, 0x07, 0x07}[random.IntN(3)]
			}
			text = append(text, c)
		}
		s := newLoose(text)
		checkApproach(t, &s, random.IntN(RegisterCount))
	}
}
