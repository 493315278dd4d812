package zset

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/valuetest"
)

type element struct {
	member string
	score  float64
}

func (e element) compare(other element) int {
	return cmp.Or(cmp.Compare(e.score, other.score), cmp.Compare(e.member, other.member))
}

// trial does the same to a set and to a sorted slice.
type trial struct {
	*testing.T
	rng    *rand.Rand
	env    *value.Env
	limits Limits
	names  int
	level  bool // all scores are equal, so ranges of names have a meaning
	set    Set
	model  []element
}

func (tr *trial) member() string {
	switch n := tr.rng.IntN(tr.names); {
	case n == 0:
		return ""
	case n%500 == 499:
		return strings.Repeat("long", 70) + strconv.Itoa(n)
	case n%3 == 0:
		return strconv.Itoa(n*n - 1000)
	default:
		return "m" + strconv.Itoa(n)
	}
}

func (tr *trial) score() float64 {
	if tr.level {
		return 7
	}
	n := float64(tr.rng.IntN(400) - 100)
	return []float64{n, n, n / 100, n * 1e9, math.Inf(int(n)), math.Copysign(0, n), tr.rng.NormFloat64()}[tr.rng.IntN(7)]
}

func (tr *trial) indexOf(member string) int {
	return slices.IndexFunc(tr.model, func(e element) bool { return e.member == member })
}

func (tr *trial) update() {
	e, rule, want := element{tr.member(), tr.score()}, Rule(0), Added
	if !tr.level {
		rule = []Rule{0, 0, OnlyNew, OnlyExisting, OnlyGreater, OnlyLess, Increment}[tr.rng.IntN(7)]
	}
	_, got := tr.set.Update([]byte(e.member), e.score, rule, tr.limits)
	if i := tr.indexOf(e.member); i >= 0 {
		if e.score, want = rule.apply(tr.model[i].score, e.score); want == Moved {
			tr.model = slices.Delete(tr.model, i, i+1)
		}
	} else if rule == OnlyExisting {
		want = Refused
	}
	if got != want {
		tr.Fatalf("Update(%v, rule %b) = %d, want %d", e, rule, got, want)
	}
	if want == Added || want == Moved {
		at, _ := slices.BinarySearchFunc(tr.model, e, element.compare)
		tr.model = slices.Insert(tr.model, at, e)
	}
}

func (tr *trial) lookUpAndRemove() {
	member := tr.member()
	i := tr.indexOf(member)
	rank, score, found := tr.set.Rank([]byte(member))
	again, foundAgain := tr.set.Score([]byte(member))
	if found != (i >= 0) || found != foundAgain || found && (rank != i || score != tr.model[i].score || again != score) {
		tr.Fatalf("%q has rank %d (%t) and score %v or %v, want rank %d", member, rank, found, score, again, i)
	}
	if tr.set.Remove([]byte(member)) != found {
		tr.Fatalf("Remove(%q) is not %t", member, found)
	} else if found {
		tr.model = slices.Delete(tr.model, i, i+1)
	}
}

func (tr *trial) expect(span Span, want []element) {
	reverse := tr.rng.IntN(2) == 0
	var got []element
	for member, score := range tr.set.Range(span, reverse) {
		got = append(got, element{string(member), score})
	}
	if reverse {
		slices.Reverse(got)
	}
	if !slices.Equal(got, want) {
		tr.Fatalf("span %v (reverse %t) holds %v, want %v", span, reverse, got, want)
	}
}

func (tr *trial) readRange() {
	lowOpen, highOpen := tr.rng.IntN(2) == 0, tr.rng.IntN(2) == 0
	low, high := element{tr.member(), tr.score()}, element{tr.member(), tr.score()}
	span := tr.set.ScoreSpan(ScoreBound{low.score, lowOpen}, ScoreBound{high.score, highOpen})
	compare := func(a, b element) int { return cmp.Compare(a.score, b.score) }
	if tr.level {
		from, to := NameBound{Name: []byte(low.member), Exclusive: lowOpen}, NameBound{Name: []byte(high.member), Exclusive: highOpen}
		span, compare = tr.set.NameSpan(from, to, math.MaxInt, false), element.compare
		enough, reverse := max(span.Count+1-tr.rng.IntN(4), 1), tr.rng.IntN(2) == 0
		if part := tr.set.NameSpan(from, to, enough, reverse); part != span && (enough > span.Count || part != span.Part(0, enough, reverse)) {
			tr.Fatalf("%d members from an end of %v are not %v", enough, span, part)
		}
	}
	tr.expect(span, slices.DeleteFunc(slices.Clone(tr.model), func(e element) bool {
		return compare(e, low) < 0 || lowOpen && compare(e, low) == 0 || compare(e, high) > 0 || highOpen && compare(e, high) == 0
	}))
}

func (tr *trial) removeSpan() {
	first := tr.rng.IntN(len(tr.model) + 1)
	span := Span{first, tr.rng.IntN(len(tr.model) - first + 1)}
	tr.set.RemoveSpan(span)
	tr.model = slices.Delete(tr.model, first, first+span.Count)
}

// relocate carries on with a clone, and compacts it out of the slabs that the original leaves sparse.
func (tr *trial) relocate() {
	clone := value.NewLoose(tr.env)
	copy(clone.Resize(len(tr.set.bytes)), tr.set.bytes)
	Type{}.Clone(tr.env, clone.Bytes())
	Type{}.Free(tr.env, tr.set.bytes)
	tr.set = Open(clone)
	tr.env.Flush()
	tr.env.BeginCompaction()
	for cursor := (Type{}).Compact(tr.env, tr.set.bytes, 0); cursor != 0; {
		tr.update()
		cursor = Type{}.Compact(tr.env, tr.set.bytes, cursor)
	}
	tr.env.Flush()
	tr.env.EndCompaction()
}

func TestAgainstSortedSlice(t *testing.T) {
	for seed, names := range []int{4, 30, 30, 200, 200, 400, 400, 2000, 12_000, 12_000} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tr := &trial{T: t, rng: rand.New(rand.NewPCG(uint64(seed), 1)), env: valuetest.NewEnv(t), names: names, level: seed%3 == 2}
			tr.limits = Limits{Members: []int{128, 16, 1000}[seed%3], MemberBytes: 64}
			tr.set = Create(value.NewLoose(tr.env))
			for step := 1; step <= 20_000; step++ {
				switch {
				case step%3001 == 0:
					tr.relocate()
				case step%7001 == 0:
					tr.removeSpan()
				case step%53 == 0:
					tr.readRange()
				case step%5 == 0:
					tr.lookUpAndRemove()
				default:
					tr.update()
				}
				if step%211 == 0 {
					tr.expect(tr.set.Whole(), tr.model)
				}
				if tr.set.IsSmall() && len(tr.model) > tr.limits.Members {
					t.Fatalf("%d members are in the small form", len(tr.model))
				}
			}
			Type{}.Free(tr.env, tr.set.bytes)
		})
	}
}

func TestScoresSurviveEncoding(t *testing.T) {
	sizes := map[float64]int{0: 1, 191: 1, 192: 3, -1: 2, 1.5: 2, 19.99: 3, 1e9: 5, 1.7e12: 7, math.Inf(-1): 3, math.Pi: 9}
	rng := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		sizes[float64(int64(rng.Uint64())>>rng.IntN(64))/math.Pow10(rng.IntN(9))] += 0
		if f := math.Float64frombits(rng.Uint64() << rng.IntN(64)); !math.IsNaN(f) {
			sizes[f] += 0
		}
	}
	for score, size := range sizes {
		encoded := encodeScore(new([maxScoreBytes]byte), score)
		padded := append(bytes.Repeat([]byte{0xff}, 8), encoded...)
		if readScore(encoded, 0) != score || readScore(padded, 8) != score || scoreSize(encoded[0]) != len(encoded) || size != 0 && size != len(encoded) {
			t.Fatalf("%v is encoded as %x and read as %v", score, encoded, readScore(padded, 8))
		}
	}
}
