package replica

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/sorreldb/sorrel/internal/engine"
)

func TestReadersOfTheBacklogGetEveryByte(t *testing.T) {
	random, source := rand.New(rand.NewPCG(1, 0)), rand.NewChaCha8([32]byte{})
	b, readers := backlog{size: 3 * chunkBytes}, make([]cursor, 3)
	b.begin(0, 0)
	var all []byte
	for step := range int64(3000) {
		data := make([]byte, random.IntN([]int{50, 5000, chunkBytes}[random.IntN(3)]))
		if random.IntN(5) == 0 {
			data = make([]byte, cap(b.room()))
		}
		_, _ = source.Read(data) // it cannot fail
		b.reveal(int64(len(all) + len(data)))
		if all = append(all, data...); step%100 == 99 {
			b.adopt(data)
		} else {
			b.write(data)
		}
		r := &readers[random.IntN(len(readers))]
		if random.IntN(10) == 0 {
			*r = cursor{offset: b.start + random.Int64N(b.end-b.start+1)}
		}
		from := r.offset
		got, position := b.read(nil, r, random.IntN(4*chunkBytes))
		if !bytes.Equal(got, all[from:r.offset]) || len(got) > 0 && position < r.offset {
			t.Fatalf("step %d: bytes %d to %d are wrong, or wait only for %d", step, from, r.offset, position)
		}
		b.trim(min(readers[0].offset, readers[1].offset, readers[2].offset))
		if !b.holds(max(b.end-b.size, 0)) {
			t.Fatalf("step %d: only %d bytes are kept", step, b.end-b.start)
		}
	}
	if b.start == 0 {
		t.Error("nothing was trimmed")
	}
}

func TestFramesBecomeRequests(t *testing.T) {
	var one, two, relayed engine.Frame
	one.Command(0, "DEL").Word("k")
	two.Command(1, "DEL").Word("").Command(2, "FLUSHDB")
	relayed.Command(2, "PUBLISH").Word("c").Word("m")
	e := encoder{}
	got := e.transaction(e.transaction(nil, one.Bytes(), nil), two.Bytes(), relayed.Bytes())
	var want []byte
	for request := range strings.SplitSeq("DEL k,SELECT 1,MULTI,DEL ,SELECT 2,FLUSHDB,PUBLISH c m,EXEC", ",") {
		want = appendWords(want, strings.Split(request, " ")...)
	}
	if !bytes.Equal(got, want) {
		t.Errorf("got %q, not %q", got, want)
	}
}

func FuzzPrimarysReplies(f *testing.F) {
	mark := strings.Repeat("m", idLength)
	f.Add("+FULLRESYNC " + mark + " 17")
	f.Add("+CONTINUE " + mark[1:])
	f.Fuzz(func(t *testing.T, text string) {
		if a, err := parseAnswer(text); err == nil && (a.Offset < 0 || a.Full && !isID(a.ID)) {
			t.Errorf("%q gave %+v", text, a)
		}
		var copied bytes.Buffer
		input := text + mark
		err := copyUpTo(&copied, iotest.OneByteReader(strings.NewReader(input)), []byte(mark))
		if want := input[:strings.Index(input, mark)]; err != nil || copied.String() != want {
			t.Errorf("copied %q, not %q: %v", copied.String(), want, err)
		}
	})
}

func TestShortFramesAreEncodedLikeAnyOther(t *testing.T) {
	random, taken := rand.New(rand.NewPCG(1, 0)), 0
	for range 20_000 {
		var frame engine.Frame
		db := []int{0, 1, 127, 128, 300}[random.IntN(5)]
		for range 1 + random.IntN(5)/4 {
			frame.Command(db, "SET")
			for range random.IntN(11) {
				frame.Word(strings.Repeat("\x00v", 200)[random.IntN(2):][:random.IntN([]int{20, 20, 102, 300}[random.IntN(4)])])
			}
		}
		e := encoder{db: []int{db, db, 0, noDB, 172}[random.IntN(5)]}
		room := make([]byte, random.IntN(600))
		if size := encodeShort(room, frame.Bytes(), e.db); size > 0 {
			if taken++; !bytes.Equal(room[:size], e.transaction(nil, frame.Bytes(), nil)) {
				t.Fatalf("%q became %q", frame.Bytes(), room[:size])
			}
		}
	}
	if taken < 1000 {
		t.Errorf("only %d frames were short", taken)
	}
}
