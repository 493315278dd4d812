package list

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/valuetest"
)

var seed = flag.Uint64("seed", 1, "seed of the property test")

func newList(t testing.TB, limit Limit) *List {
	env := valuetest.NewEnv(t)
	body, empty := value.NewLoose(env), EmptyBody()
	copy(body.Resize(len(empty)), empty[:])
	l := Open(body, limit)
	t.Cleanup(func() { Type{}.Free(env, l.body) })
	return &l
}

// trial applies the same random changes to a list and to a slice.
type trial struct {
	*testing.T
	*rand.Rand
	list  *List
	model [][]byte
}

func (t *trial) element() []byte {
	switch n := t.IntN(1000); {
	case n < 400:
		return []byte{'a' + byte(t.IntN(3))}
	case n < 650:
		return strconv.AppendInt(nil, int64(t.Uint64())>>t.IntN(64), 10)
	case n < 990:
		return bytes.Repeat([]byte{byte(t.IntN(256))}, t.IntN(20))
	default:
		lengths := []int{63, 64, 126, 245, 246, 300, 4000, 4096, 8185, 8186, 20_000, 65_529, 70_000}
		return bytes.Repeat([]byte{'x'}, lengths[t.IntN(len(lengths))])
	}
}

func (t *trial) end() End { return End(t.IntN(2)) }

func (t *trial) push(end End, s []byte) { t.model = slices.Insert(t.model, int(end)*len(t.model), s) }

func (t *trial) grow() {
	if len(t.model) > 0 && t.IntN(3) == 0 {
		i, side, s := t.IntN(len(t.model)), t.end(), t.element()
		t.list.Insert(i, side, s)
		t.model = slices.Insert(t.model, i+int(side), s)
		return
	}
	end, elements := t.end(), make([][]byte, 1+t.IntN(8))
	for i := range elements {
		elements[i] = t.element()
		t.push(end, elements[i])
	}
	t.list.Push(end, elements...)
}

func (t *trial) shrink() {
	length := len(t.model)
	first := t.IntN(length)
	switch few := min(length, 1+t.IntN(8)); t.IntN(10) {
	case 0:
		first = t.IntN(few)
		count := max(length-first-t.IntN(1+length/20), 0)
		t.list.Trim(first, count)
		t.model = t.model[first : first+count]
	case 1, 2:
		s, count := t.model[first], 1+t.IntN(min(length-first, 300))
		t.list.RemoveEqual(s, first, count)
		kept := slices.DeleteFunc(slices.Clone(t.model[first:first+count]), func(e []byte) bool { return bytes.Equal(e, s) })
		t.model = slices.Replace(t.model, first, first+count, kept...)
	default:
		end := t.end()
		if t.IntN(2) == 0 {
			few = 1
		}
		var buf packed.Buffer
		if got, want := t.list.Peek(end, &buf), t.model[int(end)*(length-1)]; !bytes.Equal(got, want) {
			t.Fatalf("end %d has %.30q, want %.30q", end, got, want)
		}
		t.list.Pop(end, few)
		first = int(end) * (length - few)
		t.model = slices.Delete(t.model, first, first+few)
	}
}

func (t *trial) rearrange() {
	if t.IntN(2) == 0 {
		i, s := t.IntN(len(t.model)), t.element()
		t.list.Set(i, s)
		t.model[i] = s
		return
	}
	from, to := t.end(), t.end()
	i := int(from) * (len(t.model) - 1)
	s := t.model[i]
	t.list.Rotate(from, to)
	t.model = slices.Delete(t.model, i, i+1)
	t.push(to, s)
}

// compare reads and searches up to limit elements, from some way in.
func (t *trial) compare(from End, skip, limit int) {
	want := func(n int) []byte { return t.model[int(from)*(len(t.model)-1)+(skip+n)*(1-2*int(from))] }
	limit = min(limit, len(t.model)-skip)
	var buf packed.Buffer
	r := t.list.Read(from, skip)
	for n := range limit {
		if got := r.Next(&buf); !bytes.Equal(got, want(n)) {
			t.Fatalf("element %d from end %d is %.30q, want %.30q", skip+n, from, got, want(n))
		}
	}
	sought := t.model[t.IntN(len(t.model))]
	r = t.list.Read(from, skip)
	for n := 0; n < limit; {
		read, found := r.Find(sought, limit-n)
		for i := range read {
			if bytes.Equal(want(n+i), sought) != (found && i == read-1) {
				t.Fatalf("searching from %d for %.30q: read %d, found %v", skip+n, sought, read, found)
			}
		}
		n += read
	}
}

// audit recomputes what the entries under e claim, and returns their blocks and bytes.
func (t *trial) audit(d directory, e *entry) (blocks, size int) {
	size = d.env.BlockBytes(e.ref)
	if e.level == 0 {
		if !e.isHuge() {
			t.auditChain(d.contents(e), e.count, int(e.weight))
		}
		return 1, size
	}
	count, children := 0, d.children(e)
	for i, child := range children {
		if child.count == 0 || child.level != e.level-1 || i >= maxNodeEntries {
			t.Fatalf("child %d of %+v is %+v", i, *e, child)
		}
		b, s := t.audit(d, &child)
		count, blocks, size = count+child.count, blocks+b, size+s
	}
	if count != e.count {
		t.Fatalf("%+v has %d elements", *e, count)
	}
	return blocks, size
}

func (t *trial) auditChain(chain packed.Chain, count, weight int) {
	if got, end := weighRun(chain, chain.Front(), count); got+emptyWeight != weight || end != chain.Back() {
		t.Fatalf("a chain weighs %d and ends at %v, want %d and %v", got+emptyWeight, end, weight, chain.Back())
	}
}

// overhaul replaces the list with a compacted clone, and checks all of it.
func (t *trial) overhaul() {
	env, l := t.list.owner.Env(), t.list
	original := bytes.Clone(l.body)
	Type{}.Clone(env, l.body)
	Type{}.Free(env, original)
	env.BeginCompaction()
	env.Flush()
	for cursor := (Type{}).Compact(env, l.body, 0); cursor != 0; {
		cursor = Type{}.Compact(env, l.body, cursor)
	}
	env.Flush()
	env.EndCompaction()

	if d, ok := directoryOf(env, l.body); ok {
		if blocks, size := t.audit(d, &d.root); blocks != int(d.blocks) || size != d.bytes || size != env.Stats().Used {
			t.Fatalf("%d blocks in %d bytes; the body says %d in %d, the heap %d", blocks, size, d.blocks, d.bytes, env.Stats().Used)
		}
	} else if !isLarge(l.body) {
		t.auditChain(l.body[smallHeaderBytes:], l.Len(), int(l.header().weight))
	}
	if len(t.model) > 0 {
		t.compare(t.end(), 0, len(t.model))
	}
}

func TestAgainstSlice(t *testing.T) {
	for _, limit := range []Limit{-5, -2, -1, 0, 2, 5, 128} {
		t.Run(fmt.Sprint("limit ", limit), func(t *testing.T) {
			tr := trial{T: t, Rand: rand.New(rand.NewPCG(*seed, uint64(limit))), list: newList(t, limit)}
			formChanges, form := 0, "listpack"
			for _, target := range []int{3, 0, 20, 1, 700, 2, 6000, 1, 10, 0, 300, 1, 3000, 1} {
				for step := 0; step < 200 || len(tr.model) > target+20 || len(tr.model) < target; step++ {
					switch n := tr.IntN(20); {
					case len(tr.model) == 0 || n < 1 || n < 16 && len(tr.model) < target:
						tr.grow()
					case n < 17:
						tr.shrink()
					default:
						tr.rearrange()
					}
					if tr.list.Len() != len(tr.model) {
						t.Fatalf("Len = %d, want %d", tr.list.Len(), len(tr.model))
					}
					if len(tr.model) > 0 {
						tr.compare(tr.end(), tr.IntN(len(tr.model)), 20)
					}
					if now := (Type{}).Encoding(tr.list.body); now != form || step%199 == 0 {
						tr.overhaul()
						if now != form {
							formChanges, form = formChanges+1, now
						}
					}
				}
			}
			if formChanges < 2 && limit != 0 {
				t.Errorf("the list changed form %d times, which tests too little", formChanges)
			}
		})
	}
}

func TestSparseBlocksMerge(t *testing.T) {
	l := newList(t, -2)
	for i := range 200_000 {
		if l.Push(Back, []byte("dropped")); i%100 == 0 {
			l.Push(Back, []byte("kept"))
		}
	}
	l.RemoveEqual([]byte("dropped"), 0, l.Len())
	if d := l.directory(); l.Len() != 2000 || d.blocks > fewBlocks || d.bytes > 2000*len("kept")*3 {
		t.Errorf("%d elements are left in %d blocks and %d bytes", l.Len(), d.blocks, d.bytes)
	}
}

// A list must not be larger than its weight, which is what Redis asks of its allocator.
func TestLighterThanListpacks(t *testing.T) {
	for _, element := range []string{"0123456789", "100000", "1234567890123"} {
		for _, end := range []End{Front, Back} {
			l := newList(t, -2)
			l.Push(end, []byte(element))
			weight := int(l.header().weight) - emptyWeight
			for n := 2; n < 50_000; n++ {
				l.Push(end, []byte(element))
				if size := (Type{}).Size(l.owner.Env(), l.body); size > n*weight {
					t.Fatalf("%d of %q take %d bytes, and weigh %d", n, element, size, n*weight)
				}
			}
		}
	}
}

func BenchmarkQueue(b *testing.B) {
	for _, length := range []int{6, 600, 1000, 500_000} {
		b.Run(fmt.Sprint(length), func(b *testing.B) {
			l, element := newList(b, -2), []byte("abcdefghij")
			for range length {
				l.Push(Back, element)
			}
			var buf packed.Buffer
			for b.Loop() {
				l.Push(Front, element)
				l.Peek(Back, &buf)
				l.Pop(Back, 1)
			}
		})
	}
}
