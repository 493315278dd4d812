package rdb

import (
	"fmt"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/hash"
	"github.com/sorreldb/sorrel/internal/value/list"
	"github.com/sorreldb/sorrel/internal/value/members"
	"github.com/sorreldb/sorrel/internal/value/set"
	"github.com/sorreldb/sorrel/internal/value/stream"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

// Limits decides which form each value that is read takes.
type Limits struct {
	Hash      hash.Limits
	List      list.Limit
	Set       set.Limits
	SortedSet zset.Limits
	Stream    stream.Limits
	// Records has the settings for a stream whose type has none. If it is zero, they are Redis's defaults.
	Records stream.Idempotency
}

// LimitsOf returns the limits that some settings give.
func LimitsOf(v *config.Values) Limits {
	return Limits{
		Hash:      hash.Limits{Fields: v.HashMaxListpackEntries, Bytes: v.HashMaxListpackValue},
		List:      list.Limit(v.ListMaxListpackSize),
		Set:       set.Limits{Integers: v.SetMaxIntsetEntries, Packed: v.SetMaxListpackEntries, MemberBytes: v.SetMaxListpackValue},
		SortedSet: zset.Limits{Members: v.ZsetMaxListpackEntries, MemberBytes: v.ZsetMaxListpackValue},
		Stream:    stream.Limits{Bytes: v.StreamNodeMaxBytes, Entries: v.StreamNodeMaxEntries},
		Records:   stream.Idempotency{DurationSeconds: int32(v.StreamIdmpDuration), MaxSize: int32(v.StreamIdmpMaxsize)},
	}
}

// Value is a value that has been read. Its blocks are the caller's, to give to a key or to Free.
type Value struct {
	Kind keyspace.Kind
	// Body is valid until the next is read, and may be part of the input.
	Body []byte
}

// Free releases the value's blocks.
func (v Value) Free(env *value.Env) {
	if t := v.Kind.Type(); t != nil && len(v.Body) > 0 {
		t.Free(env, v.Body)
	}
}

const (
	// Elements are added a batch at a time, so that their cache misses overlap.
	batchSize = members.BatchSize
	// elementWork is what adding an element counts as, in bytes copied.
	elementWork = 64
)

// decoder builds values.
type decoder struct {
	input
	version Version
	limits  Limits
	body    *value.Loose

	// packed has the elements of the collection that is being read, if fromPacked; otherwise the input has.
	packed     listpack
	fromPacked bool
	kept       int // how much of scratch the packed form takes
	repacker   packer

	names  [batchSize][]byte
	pairs  [batchSize]hash.Field
	seen   sieve
	last   []byte   // a sorted set's last member
	fields [][]byte // of a stream's node, and then of its entry
}

// value reads a value of a type. It has no Body if it is an empty collection, or after an error.
func (d *decoder) value(typ byte) Value {
	if typ == typeString {
		return Value{keyspace.String, d.text()}
	}
	d.body.Resize(0)
	v := Value{Kind: d.collection(typ)}
	if v.Body = d.body.Bytes(); d.err != nil || len(v.Body) == 0 || v.Kind.Type().Len(v.Body) == 0 {
		v.Free(d.body.Env())
		v.Body = nil
	}
	return v
}

// isEmpty reports whether a value that was read without error is one that no key can have.
func (v Value) isEmpty() bool { return v.Body == nil && !v.Kind.IsString() }

func (d *decoder) collection(typ byte) keyspace.Kind {
	if d.version == ValkeyVersion && typ > typeValkeyTimedHash {
		d.fail(errUnknownType(typ))
		return keyspace.String
	}
	switch typ {
	case typeList, typeListZiplist, typeListOfZiplists, typeListOfListpacks:
		d.list(typ)
		return keyspace.List
	case typeSet, typeSetIntset, typeSetListpack:
		d.set(typ)
		return keyspace.Set
	case typeSortedSetText, typeSortedSet, typeSortedSetZip, typeSortedSetPacked:
		d.sortedSet(typ)
		return keyspace.SortedSet
	case typeHash, typeHashZipmap, typeHashZiplist, typeHashListpack,
		typeEarlyTimedHash, typeEarlyTimedListpack, typeTimedHash, typeTimedListpack:
		d.hash(typ)
		return keyspace.Hash
	case typeStream1, typeStream2, typeStream3, typeStream4, typeStream5:
		d.stream(typ)
		return keyspace.Stream
	}
	d.fail(errUnknownType(typ))
	return keyspace.String
}

func errUnknownType(typ byte) error { return fmt.Errorf("type %d is not one that Sorrel knows", typ) }

// open starts on the elements of a collection of a type, and returns how many items it has. In a packed form, an
// item is several elements.
func (d *decoder) open(typ byte, itemElements int) (items int) {
	d.forget()
	var packed []byte
	switch typ {
	case typeHashZipmap:
		packed = d.repack(repackZipmap)
	case typeSetIntset:
		packed = d.repack(repackIntset)
	case typeListZiplist, typeListOfZiplists, typeSortedSetZip, typeHashZiplist:
		packed = d.repack(repackZiplist)
	case typeListOfListpacks, typeSetListpack, typeSortedSetPacked, typeHashListpack, typeEarlyTimedListpack, typeTimedListpack:
		packed = d.text()
	default:
		d.fromPacked, d.kept = false, 0
		if items = d.count(); !d.spend(items * elementWork) {
			return 0
		}
		return items
	}
	d.openPacked(packed)
	if !d.require(d.packed.count%itemElements == 0, errListpack) {
		return 0
	}
	return d.packed.count / itemElements
}

func (d *decoder) openPacked(packed []byte) {
	var ok bool
	d.packed, ok = openListpack(packed)
	d.fromPacked, d.kept = true, len(d.scratch)
	d.require(ok, errListpack)
	d.spend(d.packed.count * elementWork)
}

func (d *decoder) repack(from func(*packer, *input)) []byte {
	in := input{window: d.text()}
	d.repacker.start()
	if from(&d.repacker, &in); in.err != nil {
		d.fail(in.err)
	}
	return d.repacker.finish()
}

// element returns the collection's next string, which is valid until the next batch.
func (d *decoder) element() []byte {
	if !d.fromPacked {
		return d.text()
	}
	e := d.packed.next()
	if e.text == nil {
		return d.spell(e.n)
	}
	return e.text
}

// batch reads some of the items that are left, and returns their names, or none after an error. read reads the
// rest of the i-th, and returns its size; it may be nil.
func (d *decoder) batch(left *int, read func(i int) int) [][]byte {
	d.scratch = d.scratch[:d.kept]
	n := 0
	for size := 0; n < min(*left, batchSize) && size < windowBytes; n++ {
		d.names[n] = d.element()
		if size += len(d.names[n]); read != nil {
			size += read(n)
		}
	}
	if *left -= n; d.err != nil {
		*left, n = 0, 0
	}
	return d.names[:n]
}
