package rdb

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value"
)

// RecordType says what a Record is.
type RecordType uint8

// The types of records, with the fields that each fills in.
const (
	// KeyRecord has DB, Key, Value, ExpireAt and IdleSeconds.
	KeyRecord RecordType = iota
	// AuxRecord is a fact about the file, with its name in Key and its text in Body.
	AuxRecord
	// LibraryRecord has the source of a library of functions in Body.
	LibraryRecord
	// SizeRecord claims that DB will have a number of Keys.
	SizeRecord
	// ModuleRecord stands for a module's data that belongs to no key. Key is the name of the module's type.
	ModuleRecord
)

// Record is one part of a file. It is valid until the next is read.
type Record struct {
	Type   RecordType
	Offset int64
	DB     int
	Key    []byte
	Value
	ExpireAt    int64
	IdleSeconds int
	Keys        int
}

// Reader reads a file's records, or those of a part of one.
type Reader struct {
	decoder
	whole  bool
	record Record
	key    []byte
}

// NewReader returns a reader that builds values in env. It has no input until Start or StartPart.
func NewReader(env *value.Env, limits Limits) *Reader {
	return &Reader{decoder: decoder{limits: limits, body: value.NewLoose(env)}}
}

// Start begins a file that takes up to size bytes of source, and returns its version. Its checksum is verified
// at its end, so until then every record is in doubt.
func (r *Reader) Start(source io.Reader, size int64) (v Version, err error) {
	r.input, r.whole, r.record = input{source: source, unread: size, summing: true}, true, Record{}
	header := r.take(int(min(HeaderBytes, size)))
	if err = r.err; err == nil {
		r.version, err = ParseHeader(header)
	}
	return r.version, err
}

// StartPart begins a run of whole records, at an offset in a file of a version. They are in head, and then in size
// bytes of rest.
func (r *Reader) StartPart(v Version, offset int64, head []byte, rest io.Reader, size int64) {
	r.input = input{window: head, base: offset, source: rest, unread: size, scratch: r.scratch}
	r.version, r.whole, r.record = v, false, Record{}
}

// Offset returns how far into the file the reader is.
func (r *Reader) Offset() int64 { return r.offset() }

// Left returns how many bytes it has yet to read.
func (r *Reader) Left() int64 { return r.left() }

// Next returns the next record. Its error is io.EOF at the end, and otherwise an *Error. Collections with no
// elements, which some old versions wrote, are passed over.
func (r *Reader) Next() (*Record, error) {
	rec := &r.record
	for {
		if !r.whole && r.err == nil && r.left() == 0 {
			return nil, io.EOF
		}
		rec.Offset, rec.Key, rec.ExpireAt, rec.IdleSeconds = r.offset(), nil, keyspace.NoExpiry, 0
		r.forget()
		found, err := r.read(rec)
		switch {
		case r.err != nil:
			err = r.err
		case err == io.EOF: //nolint:errorlint // never wrapped
			return nil, err
		}
		if err != nil {
			return nil, &Error{Offset: rec.Offset, Key: bytes.Clone(rec.Key), Err: err}
		}
		if found {
			return rec, nil
		}
	}
}

// read reads one record, with the opcodes that qualify it, and reports whether it is one for the caller.
func (r *Reader) read(rec *Record) (found bool, err error) {
	var foreign Unsupported
	for r.err == nil {
		switch op := r.byte(); op {
		case opExpireMilli:
			rec.ExpireAt = expiryOf(r.signed(8))
		case opExpire:
			rec.ExpireAt = expiryOf(r.signed(4) * 1000)
		case opIdle:
			rec.IdleSeconds = int(min(r.number(), math.MaxInt32))
		case opFrequency:
			r.byte()
		case opKeyMetadata:
			if r.version == ValkeyVersion {
				r.fail(ErrImporting)
			}
			r.skipKeyMetadata()
			foreign = "a module's metadata for a key"
		default:
			if op > opKeyMetadata {
				return r.readOther(op, rec)
			}
			return r.readKey(op, rec, foreign)
		}
	}
	return false, nil
}

// expiryOf converts a time in a file, where -1 is none and 0 is long ago.
func expiryOf(at int64) int64 {
	if at == -1 {
		return keyspace.NoExpiry
	}
	return max(at, 1)
}

func (r *Reader) readKey(typ byte, rec *Record, foreign Unsupported) (found bool, err error) {
	if rec.Type, rec.Key = KeyRecord, r.text(); len(r.scratch) > 0 {
		r.key = keep(r.key, rec.Key)
		rec.Key = r.key
	}
	if what := r.skipForeign(typ); what != "" {
		return false, what
	}
	if rec.Value = r.value(typ); foreign != "" {
		rec.Free(r.body.Env())
		return false, foreign
	}
	return !rec.isEmpty(), nil
}

func (r *Reader) readOther(op byte, rec *Record) (found bool, err error) {
	rec.Value = Value{}
	switch op {
	case opAux:
		name := r.text()
		if rec.Type, rec.Body = AuxRecord, r.text(); r.err == nil {
			rec.Key = name
		}
	case opLibrary:
		rec.Type, rec.Body = LibraryRecord, r.text()
	case opSizes:
		rec.Type, rec.Keys = SizeRecord, int(min(r.number(), math.MaxInt))
		r.number()
	case opModuleAux:
		name := r.moduleName()
		if r.skipModuleData(); r.err == nil {
			rec.Type, rec.Key = ModuleRecord, []byte(name)
		}
	case opSelect:
		db := r.number()
		rec.DB = int(db)
		r.require(db <= math.MaxInt32, "database number")
		return false, nil
	case opSlotInfo:
		for range 3 {
			r.number()
		}
		return false, nil
	case opOldLibrary:
		r.fail(errors.New("it has functions in the form of Redis 7.0's release candidates, which Redis no longer reads"))
	default:
		return false, r.end()
	}
	return true, nil
}

func (r *Reader) end() error {
	if r.require(r.whole, "chunk") && r.version >= checksumVersion {
		// Redis writes zeros when it is told not to compute one.
		if want, got := r.checksum(), uint64(r.signed(ChecksumBytes)); got != want && got != 0 {
			r.fail(ErrChecksum)
		}
	}
	return io.EOF
}
