package resp

import (
	"reflect"
	"testing"
)

func TestReadPushWaitsForAWholeFrame(t *testing.T) {
	const frame = ">3\r\n$4\r\na\r\nb\r\n*2\r\n:-7\r\n$-1\r\n+text\r\n"
	want := Reply{Kind: KindPush, Items: []Reply{
		{Kind: KindBulk, Text: "a\r\nb"},
		{Kind: KindArray, Items: []Reply{{Kind: KindInt, N: -7}, {Kind: KindNull}}},
		{Kind: KindStatus, Text: "text"},
	}}
	for end := range len(frame) {
		if got, size := ReadPush([]byte(frame[:end])); size != 0 {
			t.Errorf("%q gave %v", frame[:end], got)
		}
	}
	if got, size := ReadPush([]byte(frame + frame)); size != len(frame) || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, of size %d", got, size)
	}
}

func FuzzReadPush(f *testing.F) {
	f.Add([]byte(">2\r\n$10\r\ninvalidate\r\n*1\r\n$1\r\nk\r\n_\r\n"))
	f.Fuzz(func(t *testing.T, frames []byte) {
		first, size := ReadPush(frames)
		if alone, _ := ReadPush(frames[:size]); !reflect.DeepEqual(first, alone) {
			t.Errorf("the frame is %v, but %v without what follows it", first, alone)
		}
	})
}
