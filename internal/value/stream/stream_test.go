package stream

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/valuetest"
)

var steps = flag.Int("steps", 6000, "random operations for each seed")

func TestSizes(t *testing.T) {
	got := []int{mem.SizeOf[header](), mem.SizeOf[blockHeader](), mem.SizeOf[Pending](), mem.SizeOf[link]()}
	if want := []int{BodyBytes, blockHeaderBytes, pendingBytes, linkBytes}; !slices.Equal(got, want) {
		t.Errorf("sizes are %v, and their constants %v", got, want)
	}
}

func compareIDs(a, b ID) int {
	if a.Less(b) {
		return -1
	} else if a == b {
		return 0
	}
	return 1
}

func TestTreeAgainstSortedSlice(t *testing.T) {
	s, random := Create(value.NewLoose(valuetest.NewEnv(t))), rand.New(rand.NewPCG(1, 1))
	var root tree
	var keys []ID
	keyAt := func(i int) ID {
		if i < 0 || i >= len(keys) {
			return ID{}
		}
		return keys[i]
	}
	for step := 0; step < 8**steps || len(keys) > 0; step++ {
		key := ID{1 + random.Uint64N(4000), random.Uint64N(4)}
		growing := step < 8**steps && step/(2**steps)%2 == 0
		adding := random.IntN(8) > 0 == growing
		if step%3 == 0 && adding {
			key = ID{keyAt(len(keys)-1).Ms + 1, 0}
		} else if !adding && len(keys) > 0 {
			key = keys[random.IntN(len(keys))*(step%2)]
		}
		i, found := slices.BinarySearchFunc(keys, key, compareIDs)
		floor := keyAt(i - 1)
		if found {
			floor = key
		}
		if s.key(s.ceiling(&root, key)) != keyAt(i) || s.key(s.floor(&root, key)) != floor || (s.find(&root, key) != 0) != found {
			t.Fatalf("step %d: wrong neighbours of %v", step, key)
		}
		if adding {
			if s.insert(&root, layout{slotBytes: 120}, key); !found {
				keys = slices.Insert(keys, i, key)
			}
		} else if s.remove(&root, key); found {
			keys = slices.Delete(keys, i, i+1)
		}
		if root.count != len(keys) {
			t.Fatalf("step %d: %d keys, want %d", step, root.count, len(keys))
		}
	}
}

type modelPending struct {
	owner           string // empty if released
	at, count, turn int64
}

type modelRecord struct {
	message string
	id      ID
}

// model is a stream in plain Go.
type model struct {
	ids     []ID
	fields  map[ID]string
	groups  map[string]map[ID]modelPending
	records map[string][]modelRecord
}

// subject applies each operation to a stream and to its model.
type subject struct {
	*testing.T
	model
	s      Stream
	random *rand.Rand
	limits Limits
	turn   int64
}

func (x *subject) text() []byte {
	switch n := x.random.IntN(2000); {
	case n == 0:
		return bytes.Repeat([]byte("x"), 70000)
	case n < 600:
		return strconv.AppendInt(nil, int64(x.random.Uint64())>>x.random.IntN(64), 10)
	default:
		return bytes.Repeat([]byte("v"), n%300>>(n%7))
	}
}

func (x *subject) someID() ID {
	if len(x.ids) == 0 || x.random.IntN(8) == 0 {
		return ID{x.random.Uint64N(x.s.LastID.Ms + 2), x.random.Uint64N(3)}
	}
	return x.ids[x.random.IntN(len(x.ids))]
}

func (x *subject) append() {
	if x.random.IntN(10) == 0 { // as XSETID may
		x.s.LastID = ID{}
		if len(x.ids) > 0 {
			x.s.LastID = x.ids[len(x.ids)-1]
		}
	}
	id, _ := x.s.LastID.Next()
	if x.random.IntN(3) == 0 {
		id = ID{id.Ms + 1 + x.random.Uint64()>>(14+x.random.IntN(50)), x.random.Uint64() >> x.random.IntN(80)}
	}
	fields := [][]byte{[]byte("a"), x.text(), []byte("7"), x.text()}
	if x.random.IntN(4) == 0 {
		fields = append(fields[:2*x.random.IntN(3)], x.text(), x.text())
	}
	x.s.Append(id, fields, x.limits)
	x.ids, x.fields[id] = append(x.ids, id), string(bytes.Join(fields, []byte(" ")))+" "
}

func (x *subject) referenced(id ID) bool {
	for _, pending := range x.groups {
		if _, ok := pending[id]; ok {
			return true
		}
	}
	return false
}

func (x *subject) trim() {
	t := Trim{ByID: true, Policy: Policy(x.random.IntN(3)), Approximate: x.random.IntN(2) == 0}
	t.MinID = x.ids[x.random.IntN(min(len(x.ids), 20))]
	removed, last := x.s.Trim(&t)
	before := len(x.ids)
	x.ids = slices.DeleteFunc(x.ids, func(id ID) bool {
		if !id.Less(t.MinID) || t.Approximate && last.Less(id) || t.Policy == OnlyAcknowledged && x.referenced(id) {
			return false
		}
		for _, pending := range x.groups {
			if t.Policy == DeleteReferences {
				delete(pending, id)
			}
		}
		return true
	})
	if removed != before-len(x.ids) {
		x.Fatalf("%+v removed %d, want %d", t, removed, before-len(x.ids))
	}
}

func (x *subject) changeGroup() {
	name, owner, id := strings.Repeat("g", x.random.IntN(3)), fmt.Sprint("c", x.random.IntN(1+x.random.IntN(80))), x.someID()
	g, ok := x.s.Group([]byte(name))
	if !ok {
		g, x.groups[name] = x.s.AddGroup([]byte(name), Progress{LastID: MaxID()}), map[ID]modelPending{}
	}
	c, ok := g.Consumer([]byte(owner))
	if !ok {
		c = g.AddConsumer([]byte(owner), Activity{})
	}
	x.turn++
	switch pending, n := x.groups[name], x.random.Int64N(1000); {
	case n == 0:
		g.Destroy()
		delete(x.groups, name)
	case n < 10:
		g.RemoveConsumer(c)
		maps.DeleteFunc(pending, func(_ ID, p modelPending) bool { return p.owner == owner })
	case n < 100:
		g.Release(id, n)
		pending[id] = modelPending{"", 0, n, x.turn}
	case n < 300:
		if _, was := pending[id]; g.Acknowledge(id) != was {
			x.Fatalf("Acknowledge(%v) is not %v", id, was)
		}
		delete(pending, id)
	default:
		g.Assign(id, c, n%9, n)
		pending[id] = modelPending{owner, n % 9, n, x.turn}
	}
}

func (x *subject) record() {
	name, r := fmt.Sprint(x.random.IntN(3)), modelRecord{fmt.Sprint(x.random.IntN(90)), x.someID()}
	kept := slices.DeleteFunc(x.records[name], func(old modelRecord) bool { return old.message == r.message })
	if _, was := x.s.Recorded([]byte(name), []byte(r.message)); was != (len(kept) < len(x.records[name])) {
		x.Fatalf("Recorded(%s, %s) is %v", name, r.message, was)
	}
	x.s.Record([]byte(name), []byte(r.message), r.id)
	x.records[name] = append(kept[max(0, len(kept)+1-int(x.s.Idempotency.MaxSize)):], r)
}

func (x *subject) checkRange(first, last ID) {
	want := slices.DeleteFunc(slices.Clone(x.ids), func(id ID) bool { return id.Less(first) || last.Less(id) })
	for _, r := range []Reader{x.s.Range(first, last), x.s.ReverseRange(first, last)} {
		var got []ID
		for r.Next() {
			var text []byte
			for range r.Fields {
				text = fmt.Appendf(text, "%s %s ", r.Name(new(packed.Buffer)), r.Value(new(packed.Buffer)))
			}
			if got = append(got, r.ID); string(text) != x.fields[r.ID] {
				x.Fatalf("%v holds %.80q, want %.80q", r.ID, text, x.fields[r.ID])
			}
		}
		if !slices.Equal(got, want) {
			x.Fatalf("from %v to %v: %d entries, want %d", first, last, len(got), len(want))
		}
		slices.Reverse(want)
	}
}

func (x *subject) checkGroup(g Group) {
	want, owned := x.groups[string(g.Name())], 0
	for _, c := range g.Consumers() {
		for p := range g.OwnedBy(c, ID{}) {
			if owned++; want[p.ID].owner != string(g.NameOf(c)) || g.Owner(&p) != c {
				x.Fatalf("%v belongs to %s, want %s", p.ID, g.NameOf(c), want[p.ID].owner)
			}
		}
	}
	rank := func(id ID) int64 { return (want[id].at+int64(min(len(want[id].owner), 1)))<<32 + want[id].turn }
	order := slices.SortedFunc(maps.Keys(want), func(a, b ID) int { return int(rank(a) - rank(b)) })
	var got []ID
	for p := range g.ClaimOrder() {
		if got = append(got, p.ID); p.DeliveredAt != want[p.ID].at || p.Deliveries != want[p.ID].count {
			x.Fatalf("pending %+v, want %+v", p, want[p.ID])
		}
	}
	if !slices.Equal(got, order) || owned+g.ReleasedCount() != g.PendingCount() || !slices.Equal(g.ReleasedIDs(), order[:g.ReleasedCount()]) {
		x.Fatalf("claim order %v, want %v", got, order)
	}
}

func (x *subject) check() {
	x.checkRange(ID{}, MaxID())
	x.checkRange(x.someID(), x.someID())
	if x.s.Len() != len(x.ids) || len(x.ids) > 0 && x.s.FirstID() != x.ids[0] || x.s.GroupCount() != len(x.groups) {
		x.Fatalf("%d entries from %v, and %d groups", x.s.Len(), x.s.FirstID(), x.s.GroupCount())
	}
	for _, g := range x.s.Groups() {
		x.checkGroup(g)
	}
	for _, p := range x.s.Producers() {
		var got []modelRecord
		for message, id := range p.Records() {
			got = append(got, modelRecord{string(message), id})
		}
		if want := x.records[string(p.Name())]; !slices.Equal(got, want) {
			x.Fatalf("records %v, want %v", got, want)
		}
	}
}

func TestAgainstModel(t *testing.T) {
	for seed, limits := range []Limits{{4096, 100}, {0, 2}, {200, 0}, {}} {
		env := valuetest.NewEnv(t)
		body := make([]byte, BodyBytes)
		x := subject{T: t, s: Open(env, body), random: rand.New(rand.NewPCG(uint64(seed), 2)), limits: limits,
			model: model{nil, map[ID]string{}, map[string]map[ID]modelPending{}, map[string][]modelRecord{}}}
		x.s.Idempotency = Idempotency{DurationSeconds: 1, MaxSize: 70}
		for step := range *steps {
			switch n := x.random.IntN(100); {
			case n < 40 || len(x.ids) == 0:
				x.append()
			case n < 41:
				x.trim()
			case n < 50:
				id := []ID{x.someID(), x.ids[len(x.ids)-1]}[n%2]
				i, found := slices.BinarySearchFunc(x.ids, id, compareIDs)
				if x.s.Has(id) != found || x.s.Delete(id) != found {
					t.Fatalf("Delete(%v) is not %v", id, found)
				} else if found {
					x.ids = slices.Delete(x.ids, i, i+1)
				}
			case n < 58:
				x.record()
			default:
				x.changeGroup()
			}
			if step%500 == 499 {
				body = relocate(env, body)
				x.s = Open(env, body)
				x.check()
			}
		}
		for range x.s.RecordCount() {
			x.s.Sweep(math.MaxUint64)
		}
		if env.Flush(); len(x.s.Producers()) != 0 || x.s.Bytes() != env.Stats().Used {
			t.Errorf("%d producers and %d bytes are left, of %d", len(x.s.Producers()), x.s.Bytes(), env.Stats().Used)
		}
		Type{}.Free(env, body)
	}
}

// relocate clones a stream, and compacts the clone into the holes that the original leaves.
func relocate(env *value.Env, body []byte) []byte {
	clone := bytes.Clone(body)
	Type{}.Clone(env, clone)
	Type{}.Free(env, body)
	env.Flush()
	env.BeginCompaction()
	for cursor := (Type{}).Compact(env, clone, 0); cursor != 0; {
		cursor = Type{}.Compact(env, clone, cursor)
	}
	env.EndCompaction()
	return clone
}
