package survey

import (
	"hash/maphash"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestTallyKeepsItsBounds(t *testing.T) {
	const capacity = 50
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		names := rand.NewZipf(random, 1.1, 1, 10+seed*seed*20)
		tally, truth, total := NewTally(capacity, maphash.MakeSeed()), map[string]int64{}, int64(0)
		for range 5000 {
			name, weight := strconv.FormatUint(names.Uint64(), 10), random.Int64N(100)
			tally.Add([]byte(name), weight)
			truth[name], total = truth[name]+weight, total+weight
		}
		if tally.Exact() != (len(truth) <= capacity) {
			t.Errorf("seed %d: Exact is %v with %d names", seed, tally.Exact(), len(truth))
		}
		ranking := Ranking{}
		ranking.Include(tally)
		for _, s := range ranking.Top(2 * capacity) {
			if want := truth[s.Name]; want < s.Weight || want > s.Weight+s.Doubt || s.Doubt > total/capacity {
				t.Errorf("seed %d: %+v, but it weighs %d of %d", seed, s, want, total)
			}
			delete(truth, s.Name)
		}
		for name, weight := range truth {
			if weight > total/capacity || len(ranking) != capacity {
				t.Errorf("seed %d: %s, with %d of %d, is not among the %d", seed, name, weight, total, len(ranking))
			}
		}
	}
}

func TestSizesListTheBiggest(t *testing.T) {
	var s Sizes
	for _, n := range rand.New(rand.NewPCG(1, 0)).Perm(1000) {
		s.Add([]byte(strconv.Itoa(n)), Size{int64(n), int64(999 - n)}, 2)
	}
	if !slices.Equal(s.ByBytes, []Key{{"999", 3, Size{999, 0}}, {"998", 3, Size{998, 1}}}) || s.ByLength[1].Name != "1" ||
		s.Total.Bytes != 499500 || !slices.Equal(s.Lengths[:4], []int64{1, 1, 2, 4}) {
		t.Errorf("%+v", s)
	}
}

func TestPrefix(t *testing.T) {
	for name, want := range map[string]string{
		"a::b::c::d": "a::b::", "a::b": "a::", "plain": "", "::": "::", strings.Repeat("x", MaxNameBytes) + "::y": "",
	} {
		if got := Prefix([]byte(name), []byte("::"), 2); string(got) != want {
			t.Errorf("the prefix of %q is %q, want %q", name, got, want)
		}
	}
}
