package rdb

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/hash"
	"github.com/sorreldb/sorrel/internal/value/set"
	"github.com/sorreldb/sorrel/internal/value/stream"
	"github.com/sorreldb/sorrel/internal/value/valuetest"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

// tight makes even small inputs reach the large forms.
var tight = Limits{
	Hash: hash.Limits{Fields: 2, Bytes: 8}, List: 2, Set: set.Limits{Integers: 2, Packed: 2, MemberBytes: 8},
	SortedSet: zset.Limits{Members: 2, MemberBytes: 8}, Stream: stream.Limits{Entries: 2},
}

// unchecked makes a payload whose checksum is zero.
func unchecked(content []byte, v Version) []byte {
	return append(binary.LittleEndian.AppendUint16(slices.Clone(content), uint16(v)), make([]byte, ChecksumBytes)...)
}

func dump(t *testing.T, env *value.Env, v Value) (payload []byte) {
	length, fill := (&Encoder{Compress: true}).Payload(env, v)
	if fill(func(piece []byte) { payload = append(payload, piece...) }); len(payload) != length {
		t.Fatalf("announced %d bytes, and gave %d", length, len(payload))
	}
	return payload
}

// samples returns a type and a value in every encoding, from the transcript that real Redis has answered.
func samples(t testing.TB) (all [][]byte) {
	text, err := os.ReadFile("../conformance/testdata/dump.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		quoted, _ := strconv.QuotedPrefix(strings.TrimPrefix(line, "RESTORE k 0 "))
		if payload, _ := strconv.Unquote(quoted); len(payload) > footerBytes {
			all = append(all, []byte(payload[:len(payload)-footerBytes]))
		}
	}
	return all
}

// expectSoundOrRefused checks that whatever is accepted can be written and read again.
func expectSoundOrRefused(t *testing.T, env *value.Env, payload []byte) {
	v, err := ParsePayload(payload, env, tight, nil)
	if err != nil {
		return
	}
	v.Body = bytes.Clone(v.Body) // the next one is built in the same place
	defer v.Free(env)
	again, err := ParsePayload(dump(t, env, v), env, tight, nil)
	if err != nil {
		t.Fatalf("%q was accepted, but not once written again: %v", payload, err)
	}
	defer again.Free(env)
	if typ := v.Kind.Type(); again.Kind != v.Kind || typ == nil && !bytes.Equal(again.Body, v.Body) || typ != nil && typ.Len(again.Body) != typ.Len(v.Body) {
		t.Fatalf("%q changed when it was written again", payload)
	}
}

func FuzzPayload(f *testing.F) {
	for _, sample := range samples(f) {
		f.Add(sample, false)
	}
	f.Add([]byte("\x16\x01\x01a\x01b\xff\xff\xff\xff\xff\xff\xff\xff"), true)
	env := valuetest.NewEnv(f)
	f.Fuzz(func(t *testing.T, content []byte, valkey bool) {
		version := LatestVersion
		if valkey {
			version = ValkeyVersion
		}
		expectSoundOrRefused(t, env, unchecked(content, version))
		if env.Flush(); env.Stats().Used != 0 {
			t.Fatal("memory leaked")
		}
	})
}

func TestEveryChangeToASampleIsSoundOrRefused(t *testing.T) {
	env := valuetest.NewEnv(t)
	for _, sample := range samples(t) {
		for at, was := range sample {
			expectSoundOrRefused(t, env, unchecked(sample[:at], LatestVersion))
			for _, sample[at] = range []byte{0, 1, was - 1, was + 1, 0x7f, 0x80, 0x81, 0xc3, 0xf0, 0xff, was} {
				expectSoundOrRefused(t, env, unchecked(sample, LatestVersion))
			}
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, sample := range samples(f) {
		f.Add(slices.Concat([]byte("REDIS0014\xfa\x01a\xc0\x01\xf5\x01f\xfe\x01\xfb\x01\x00\xf8\x05\xfd\x01\x00\x00\x00"), sample[:1], []byte("\x01k"), sample[1:], []byte{End}))
	}
	f.Add([]byte("REDIS0013\xf7\x05\x02\x02\x05\x01a\x00\xf4\x01\x01\x01\xf3\x01name\x04doubling\x00\x00\x01k\x01v\x1c\x01a\x01\x00\x00\x03\x01x"))
	env := valuetest.NewEnv(f)
	f.Fuzz(func(t *testing.T, file []byte) {
		r := NewReader(env, tight)
		_, err := r.Start(iotest.HalfReader(bytes.NewReader(file)), int64(len(file)))
		for err == nil || errors.As(err, new(Unsupported)) {
			var rec *Record
			if rec, err = r.Next(); err == nil {
				rec.Free(env)
			}
		}
		if env.Flush(); env.Stats().Used != 0 {
			t.Fatal("memory leaked")
		}
		if sources, err := ParseFunctions(unchecked(file, LatestVersion)); err == nil {
			if again, err := ParseFunctions(AppendFunctions([]byte("x"), sources)[1:]); err != nil || !slices.Equal(again, sources) {
				t.Fatalf("%q came back as %q, %v", sources, again, err)
			}
		}
	})
}

func TestFalseLengthsAllocateLittle(t *testing.T) {
	const huge = "\x80\x7f\xff\xff\xff"
	env := valuetest.NewEnv(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for typ := range byte(typeArray + 1) {
		for _, content := range []string{huge, "\x01" + huge, "\xc3\x02" + huge + "\x00a", "\x01\xc3\x02" + huge + "\x00a", "\x08\x08\x00\x00\x00\xff\xff\xff\x7f"} {
			if v, err := ParsePayload(unchecked(append([]byte{typ}, content...), LatestVersion), env, tight, nil); err == nil && typ != typeString {
				t.Errorf("type %d took %q as a %v", typ, content, v.Kind)
			}
		}
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestRefusedWorkIsReturnedAndLeavesNothing(t *testing.T) {
	env, tooMuch := valuetest.NewEnv(t), errors.New("too much")
	for _, sample := range samples(t) {
		for allowed, refused := 0, true; refused; allowed++ {
			left := allowed
			v, err := ParsePayload(unchecked(sample, LatestVersion), env, tight, func(int) error {
				if left--; left < 0 {
					return tooMuch
				}
				return nil
			})
			if refused = errors.Is(err, tooMuch); left < 0 && err == nil {
				t.Fatalf("%q went on after a refusal", sample)
			}
			v.Free(env)
		}
	}
}

func TestLargeValueIsWrittenInPieces(t *testing.T) {
	env, e := valuetest.NewEnv(t), Encoder{}
	e.Buf = append(e.Buf, typeSet)
	e.count(100_000)
	for i := range 100_000 {
		e.text([]byte("member:" + strconv.Itoa(i)))
	}
	v, err := ParsePayload(unchecked(e.Buf, BaseVersion), env, tight, nil)
	v.Body = bytes.Clone(v.Body)
	if err != nil {
		t.Fatal(err)
	}
	defer v.Free(env)
	var out Encoder
	length, fill := out.Payload(env, v)
	if fill(func([]byte) {}); length != len(e.Buf)+footerBytes || cap(out.Buf) > 2*spillBytes {
		t.Errorf("wrote %d bytes of %d, through a buffer of %d", length, len(e.Buf)+footerBytes, cap(out.Buf))
	}
	expectSoundOrRefused(t, env, dump(t, env, v))
}

func TestFileWithoutAChecksumIsReadButAWrongOneIsNot(t *testing.T) {
	for sum, want := range map[string]error{"\x00\x00\x00\x00\x00\x00\x00\x00": io.EOF, "12345678": ErrChecksum, "1234": ErrTruncated} {
		file, r := "REDIS0005\xff"+sum, NewReader(nil, tight)
		if _, err := r.Start(strings.NewReader(file), int64(len(file))); err != nil {
			t.Fatal(err)
		}
		if _, err := r.Next(); !errors.Is(err, want) {
			t.Errorf("with %q got %v, want %v", sum, err, want)
		}
	}
}

func TestListpackSizesOfBothKinds(t *testing.T) {
	var p packer
	p.start()
	text := bytes.Repeat([]byte("x"), 1<<14-1-5)
	p.text(text)
	p.integer(-5)
	recent := p.finish()
	old := bytes.Replace(recent, []byte("x\x7f\xff"), []byte("x\x00\xff\xff"), 1)
	binary.LittleEndian.PutUint32(old, uint32(len(recent)+1))
	for _, b := range [][]byte{recent, old} {
		if l, ok := openListpack(b); !ok || !bytes.Equal(l.next().text, text) || l.next().n != -5 {
			t.Errorf("misread a listpack that ends %q", b[len(b)-10:])
		}
	}
}

func TestChecksums(t *testing.T) {
	if got := Checksum(0, []byte("123456789")); got != 0xe9c6d914c4b8d9ca {
		t.Errorf("the check value is %#x", got)
	}
	data := bytes.Repeat([]byte("abcdefg"), 1000)
	for _, cut := range []int{0, 1, 8, 4097, len(data)} {
		if JoinChecksums(Checksum(0, data[:cut]), Checksum(0, data[cut:]), int64(len(data)-cut)) != Checksum(0, data) {
			t.Errorf("joining at %d gives another sum", cut)
		}
	}
}

func TestLZFComesBack(t *testing.T) {
	random, c := rand.New(rand.NewPCG(1, 2)), new(compressor)
	for range 500 {
		src := []byte{0}
		for size := random.IntN(1 << random.IntN(16)); len(src) < size; {
			from := random.IntN(len(src))
			src = append(append(src, src[from:min(from+random.IntN(400), len(src))]...), byte(random.Uint32()))
		}
		packed, dst := c.compress(nil, src), make([]byte, len(src))
		if !expandLZF(dst, packed) || !bytes.Equal(dst, src) || lzfLength(packed) != len(src) {
			t.Fatalf("%q did not come back", src)
		}
	}
}
