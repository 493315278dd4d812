package members

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/valuetest"
)

// timed owns entries whose tail is their due time.
type timed struct{ Owner }

func (o timed) Due(entry mem.Ref) int64 {
	return int64(binary.LittleEndian.Uint64(o.Env.Bytes(Tail(o.Env.Heap, entry), 8)))
}

func put(t Table, hash uint64, name []byte, due int) {
	entry, tail := t.NewEntry(name, 8)
	binary.LittleEndian.PutUint64(tail, uint64(due))
	if old := t.Find(hash, name); old != 0 {
		t.Replace(hash, old, entry)
	} else {
		t.Insert(hash, entry)
	}
}

func TestRootBytes(t *testing.T) {
	if size := mem.SizeOf[root](); size != RootBytes {
		t.Errorf("a root takes %d bytes", size)
	}
}

func TestCloneKeepsNamesTailsAndDueTimes(t *testing.T) {
	const n, start = 3000, 1000
	env := valuetest.NewEnv(t)
	owner := timed{Owner{env}}
	var body [RootBytes]byte
	original := Create(env, body[:]).WithOwner(owner)
	var names [][]byte
	for i := range n {
		names = append(names, fmt.Appendf(nil, "%d%s", i, strings.Repeat("x", i%300)))
	}
	for _, from := range []int{1e9, start} {
		for i, hash := range original.Hashes(names, 1) {
			put(original, hash, names[i], from+i)
		}
	}
	copied := body
	clone := Open(env, copied[:]).WithOwner(owner)
	clone.Clone()
	original.Free()
	for i, hash := range clone.Hashes(names, 2) {
		if entry := clone.Find(hash, names[i]); i%2 != 0 || entry == 0 || owner.Due(entry) != int64(start+i) {
			t.Fatalf("entry %d is wrong or missing", i)
		}
	}
	for _, gone := range []int{n / 2, n} {
		for now := int64(start + gone - 1); NextDue(copied[:]) <= now; {
			for _, entry := range clone.Sweep(now, nil) {
				clone.Delete(owner.Hash(entry), entry)
			}
		}
		if clone.Len() != n-gone {
			t.Fatalf("%d entries are left, want %d", clone.Len(), n-gone)
		}
	}
	if clone.Size() != 0 {
		t.Errorf("an empty table counts %d bytes", clone.Size())
	}
}

func TestChangesAllocateNothing(t *testing.T) {
	env, body, names := valuetest.NewEnv(t), make([]byte, RootBytes), [][]byte{[]byte("a"), []byte("b")}
	allocations := testing.AllocsPerRun(10, func() {
		members := Create(env, body).WithOwner(timed{Owner{env}})
		for i, hash := range members.Hashes(names, 1) {
			put(members, hash, names[i], 1)
		}
		members.Free()
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// numbered returns a table of every step-th number below end.
func numbered(t *testing.T, env *value.Env, step, end int) Table {
	numbers := Create(env, make([]byte, RootBytes))
	t.Cleanup(numbers.Free)
	for i := 0; i < end; i += step {
		name := []byte(strconv.Itoa(i))
		put(numbers, numbers.Hash(name), name, i)
	}
	return numbers
}

func TestSiftAgreesWithFind(t *testing.T) {
	env := valuetest.NewEnv(t)
	sizes := []int{0, 1, BatchSize, BatchSize + 1, 6 * BatchSize, 20_000}
	for _, size := range sizes {
		for _, otherEnd := range sizes {
			from, other := numbered(t, env, 1, size), numbered(t, env, 3, otherEnd)
			for _, present := range []bool{true, false} {
				want := slices.DeleteFunc(slices.Collect(from.All()), func(entry mem.Ref) bool {
					return other.Find(from.HashOf(entry), from.Name(entry)) != 0 != present
				})
				for _, limit := range []int{len(want) + 1, len(want)/2 + 1} {
					var got []mem.Ref
					from.Sift(other, present, func(entry mem.Ref) bool {
						got = append(got, entry)
						return len(got) < limit
					})
					if !slices.Equal(got, want[:min(limit, len(want))]) {
						t.Errorf("%d by %d, present %v, limit %d: got %d of %d", size, otherEnd, present, limit, len(got), len(want))
					}
				}
			}
		}
	}
}

func TestResizingDoesNotReadLongNames(t *testing.T) {
	numbers, long := numbered(t, valuetest.NewEnv(t), 1, 0), []byte(strings.Repeat("x", longName))
	hash := numbers.Hash(long)
	put(numbers, hash, long, 0)
	stored := numbers.Name(numbers.Find(hash, long))
	clear(stored) // a resize that hashed this would misplace the entry
	for i := range 5000 {
		name := []byte(strconv.Itoa(i))
		put(numbers, numbers.Hash(name), name, i)
	}
	if copy(stored, long); numbers.Find(hash, long) == 0 {
		t.Error("the entry is lost")
	}
}
