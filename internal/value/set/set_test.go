package set

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/valuetest"
)

// subject is a set beside its model, which maps each member to when it came.
type subject struct {
	*testing.T
	random *rand.Rand
	limits Limits
	body   *value.Loose
	model  map[string]int
	clock  int

	spread, textOneIn int
}

func newSubject(t *testing.T, env *value.Env, random *rand.Rand) *subject {
	s := &subject{T: t, random: random, body: value.NewLoose(env), model: map[string]int{},
		limits: Limits{Integers: 60, Packed: 40, MemberBytes: 300},
		spread: 4 << random.IntN(10), textOneIn: 1 << (4 * random.IntN(4))}
	start(s.body, narrowHeader)
	return s
}

func (s *subject) someMembers(most int) (members [][]byte) {
	for range 1 + s.random.IntN(most) {
		n := s.random.IntN(s.spread)
		member := strconv.AppendInt(nil, int64(n-s.spread/2)<<(n*7%64), 10)
		if s.random.IntN(s.textOneIn) == 0 {
			member = fmt.Appendf(nil, "m%d%s", n, strings.Repeat("x", n%3*n%350))
		}
		members = append(members, member)
	}
	return members
}

func (s *subject) step() {
	had, members := len(s.model), s.someMembers(6)
	var reported int
	switch s.random.IntN(8) {
	case 0, 1:
		reported = -Remove(s.body, members)
		for _, member := range members {
			delete(s.model, string(member))
		}
	case 2:
		var places []Place
		view(s.body).EachPlace(func(at Place) bool {
			if s.random.IntN(had) < 2 {
				places = append(places, at)
				delete(s.model, string(view(s.body).Member(at, new(packed.Buffer))))
			}
			return true
		})
		RemoveAt(s.body, places)
		reported = -len(places)
	default:
		reported = Add(s.body, members, s.limits)
		for _, member := range members {
			if s.clock++; s.model[string(member)] == 0 {
				s.model[string(member)] = s.clock
			}
		}
	}
	if reported != len(s.model)-had {
		s.Fatalf("reported a change of %d, want %d", reported, len(s.model)-had)
	}
	view(s.body).HasEach(members, func(has bool) {
		if has != (s.model[string(members[0])] != 0) {
			s.Fatalf("Has(%q) = %v", members[0], has)
		}
		members = members[1:]
	})
}

func textsOf(s Set) (texts []string) {
	for member := range s.All() {
		texts = append(texts, string(member))
	}
	return texts
}

func checkMembers(t *testing.T, s Set, model map[string]int) {
	t.Helper()
	got, want := slices.Sorted(slices.Values(textsOf(s))), slices.Sorted(maps.Keys(model))
	if !slices.Equal(got, want) || s.Len() != len(want) {
		t.Fatalf("a set of %d has %q, want %q", s.Len(), got, want)
	}
}

// checkForm checks a compact form's order and size. Members that came by mixedAt were sorted as integers.
func (s *subject) checkForm(mixedAt int) {
	set := view(s.body)
	texts := textsOf(set)
	if set.form() == packedForm {
		texts = slices.DeleteFunc(texts, func(text string) bool { return s.model[text] <= mixedAt })
		if set.Len() > s.limits.Packed || !slices.IsSortedFunc(texts, func(a, b string) int { return cmp.Compare(s.model[a], s.model[b]) }) {
			s.Fatalf("a packed set has %q", texts)
		}
	}
	if set.form() == integerForm {
		var values []int64
		width := 1
		for _, text := range texts {
			n, _ := number.ParseInt([]byte(text))
			values, width = append(values, n), max(width, widthOf(n))
		}
		if set.Len() > s.limits.Integers || !slices.IsSorted(values) || set.Bytes() != width*len(values) {
			s.Fatalf("integers %v take %d bytes", values, set.Bytes())
		}
	}
}

func (s *subject) replaceWithClone() {
	env, original := s.body.Env(), bytes.Clone(s.body.Bytes())
	Type{}.Clone(env, s.body.Bytes())
	Type{}.Free(env, original)
}

func (s *subject) compact() {
	env := s.body.Env()
	env.BeginCompaction()
	env.Flush()
	for cursor := (Type{}).Compact(env, s.body.Bytes(), 0); cursor != 0; {
		cursor = Type{}.Compact(env, s.body.Bytes(), cursor)
	}
	env.EndCompaction()
}

func TestAgainstModel(t *testing.T) {
	env, forms := valuetest.NewEnv(t), map[string]bool{}
	for seed := range uint64(100) {
		s, mixedAt := newSubject(t, env, rand.New(rand.NewPCG(seed, 0))), 0
		for i := range 400 {
			wasIntegers := view(s.body).form() == integerForm
			if s.step(); wasIntegers {
				mixedAt = s.clock
			}
			if i%100 == 99 {
				s.replaceWithClone()
				s.compact()
			}
			if view(s.body).form() != tableForm || i%50 == 49 {
				checkMembers(t, view(s.body), s.model)
				s.checkForm(mixedAt)
			}
			forms[Type{}.Encoding(s.body.Bytes())] = true
		}
		Repack(s.body, Limits{Packed: 500, MemberBytes: 400})
		checkMembers(t, view(s.body), s.model)
		Type{}.Free(env, s.body.Bytes())
	}
	if len(forms) != 3 {
		t.Errorf("only %v were reached", forms)
	}
}

func TestCompactionMovesMembers(t *testing.T) {
	env := valuetest.NewEnv(t)
	s := newSubject(t, env, rand.New(rand.NewPCG(0, 0)))
	var dropped [][]byte
	for i := range 50_000 {
		member := fmt.Appendf(nil, "member:%08d", i)
		if Add(s.body, [][]byte{member}, s.limits); i%10 == 0 {
			s.model[string(member)] = 1
		} else {
			dropped = append(dropped, member)
		}
	}
	Remove(s.body, dropped)
	env.Flush()
	before := env.Stats().Active
	s.compact()
	if after := env.Stats().Active; after >= before {
		t.Errorf("compaction went from %d bytes to %d", before, after)
	}
	checkMembers(t, view(s.body), s.model)
	Type{}.Free(env, s.body.Bytes())
}

func TestAlgebraAgainstModel(t *testing.T) {
	env := valuetest.NewEnv(t)
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		var inputs []Set
		var subjects []*subject
		union, holders := map[string]int{}, map[string]int{}
		for range 1 + random.IntN(5) {
			s := newSubject(t, env, random)
			s.spread = 200
			for range 1 << random.IntN(8) {
				s.step()
			}
			for member := range s.model {
				union[member] = 1
				holders[member]++
			}
			inputs, subjects = append(inputs, view(s.body)), append(subjects, s)
		}
		common, own := maps.Clone(subjects[0].model), maps.Clone(subjects[0].model)
		maps.DeleteFunc(common, func(member string, _ int) bool { return holders[member] < len(inputs) })
		maps.DeleteFunc(own, func(member string, _ int) bool { return holders[member] > 1 })
		check := func(op func(value.Body, []Set, Limits), want map[string]int) {
			result := value.NewLoose(env)
			op(result, slices.Clone(inputs), subjects[0].limits)
			checkMembers(t, view(result), want)
			Type{}.Free(env, result.Bytes())
		}
		check(Unite, union)
		check(Intersect, common)
		check(Subtract, own)
		for _, s := range subjects {
			Type{}.Free(env, s.body.Bytes())
		}
	}
}

// BenchmarkSift intersects two sets that are far larger than the caches, and share half of their members.
func BenchmarkSift(b *testing.B) {
	const size = 500_000
	env := valuetest.NewEnv(b)
	var sets [2]Set
	for i := range sets {
		body := value.NewLoose(env)
		start(body, packedHeader)
		for n := range size {
			Add(body, [][]byte{fmt.Appendf(nil, "e:%08d", n+i*size/2)}, Limits{})
		}
		sets[i] = view(body)
		defer Type{}.Free(env, body.Bytes())
	}
	for b.Loop() {
		count := 0
		Sift(sets[0], sets[1:], InAll, func(Place) bool { count++; return true })
		if count != size/2 {
			b.Fatalf("%d members are shared", count)
		}
	}
}
