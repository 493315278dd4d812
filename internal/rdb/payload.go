package rdb

import (
	"encoding/binary"
	"errors"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value"
)

const footerBytes = 2 + ChecksumBytes

var (
	// ErrFooter means that a payload's version is too new, or that its checksum is wrong.
	ErrFooter = errors.New("the payload's version or checksum is wrong")
	// ErrNotLibrary means that a payload holds something other than libraries of functions.
	ErrNotLibrary = errors.New("the payload holds something other than functions")
	// ErrOldLibrary means that it holds functions in the form of Redis 7.0's release candidates.
	ErrOldLibrary = errors.New("the payload holds functions in a form that is no longer read")
)

// Payload returns the length of what DUMP gives for a value, and a function that gives that a piece at a time, until
// the encoder is next used. A large value is encoded once for each, so that it is never held whole.
func (e *Encoder) Payload(env *value.Env, v Value) (length int, fill func(add func(piece []byte))) {
	encode := func(spill func([]byte)) {
		e.Buf, e.Spill, e.version = e.Buf[:0], spill, 0
		e.value(env, v, heading{})
		e.Spill = nil
	}
	spilled := 0
	encode(func(piece []byte) { spilled += len(piece) })
	return spilled + len(e.Buf) + footerBytes, func(add func([]byte)) {
		var sum uint64
		if spilled > 0 {
			encode(func(piece []byte) {
				sum = Checksum(sum, piece)
				add(piece)
			})
		}
		e.footer(0, sum)
		add(e.Buf)
	}
}

// WholePayload is Payload in one piece, for a small value. It is valid until the encoder is next used.
func (e *Encoder) WholePayload(env *value.Env, v Value) []byte {
	e.Buf, e.Spill, e.version = e.Buf[:0], nil, 0
	e.value(env, v, heading{})
	e.footer(0, 0)
	return e.Buf
}

// BarePayload returns a payload with no checksum, for a channel that has its own. It is valid until the encoder is next used.
func (e *Encoder) BarePayload(env *value.Env, v Value) []byte {
	return e.barePayload(func() { e.value(env, v, heading{}) })
}

func (e *Encoder) barePayload(write func()) []byte {
	e.Buf, e.Spill, e.version = e.Buf[:0], nil, 0
	write()
	e.Buf = binary.LittleEndian.AppendUint16(e.Buf, uint16(e.Version()))
	e.fixed(0)
	return e.Buf
}

// footer ends a payload, of which sum covers all but what Buf has from start on.
func (e *Encoder) footer(start int, sum uint64) {
	e.Buf = binary.LittleEndian.AppendUint16(e.Buf, uint16(e.Version()))
	e.fixed(int64(Checksum(sum, e.Buf[start:])))
}

// openPayload checks a payload's footer, and returns its version.
func openPayload(payload []byte) (Version, error) {
	if len(payload) < footerBytes {
		return 0, ErrFooter
	}
	footer := payload[len(payload)-footerBytes:]
	v, sum := Version(binary.LittleEndian.Uint16(footer)), binary.LittleEndian.Uint64(footer[2:])
	if v > LatestVersion && v != ValkeyVersion || sum != 0 && sum != Checksum(0, payload[:len(payload)-ChecksumBytes]) {
		return 0, ErrFooter
	}
	return v, nil
}

// ParsePayload builds the value that a DUMP payload holds, in env's Scratch. afford, unless it is nil, is told beforehand of work that
// the payload's size does not show, in bytes, and any error that it returns is returned as it is.
func ParsePayload(payload []byte, env *value.Env, limits Limits, afford func(bytes int) error) (Value, error) {
	version, err := openPayload(payload)
	if err != nil {
		return Value{}, err
	}
	in := input{window: payload[:len(payload)-footerBytes], afford: afford}
	typ := in.byte()
	if typ == typeString { // a decoder takes longer to make than a short string does to read
		text := in.text()
		return Value{keyspace.String, text}, in.err
	}
	d := &decoder{input: in, version: version, limits: limits, body: env.Scratch()}
	if what := d.skipForeign(typ); what != "" {
		return Value{}, what
	}
	v := d.value(typ)
	d.require(!v.isEmpty(), "collection: it is empty")
	return v, d.err
}

// AppendFunctions appends the payload that FUNCTION DUMP gives for the sources of some libraries.
func AppendFunctions(dst []byte, sources []string) []byte {
	e := Encoder{Buf: dst, Compress: true}
	for _, source := range sources {
		e.Library(source)
	}
	e.footer(len(dst), 0)
	return e.Buf
}

// ParseFunctions is the reverse of AppendFunctions.
func ParseFunctions(payload []byte) (sources []string, err error) {
	if _, err := openPayload(payload); err != nil {
		return nil, err
	}
	for in := (input{window: payload[:len(payload)-footerBytes]}); in.left() > 0; in.forget() {
		switch in.byte() {
		case opLibrary:
			if sources = append(sources, string(in.text())); in.err != nil {
				return nil, in.err
			}
		case opOldLibrary:
			return nil, ErrOldLibrary
		default:
			return nil, ErrNotLibrary
		}
	}
	return sources, nil
}
