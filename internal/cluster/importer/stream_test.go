package importer

import (
	"bytes"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/slot"
)

// The keys b, c, d and a are in slots 3300, 7365, 11298 and 15495. The part has the first three, in two lanes.
func twoLanes(writes command.KeyWrites) *stream {
	out := &outbox{target: &target{maxBatchBytes: 1 << 20}}
	for _, r := range []slot.Range{{First: 0, Last: 7999}, {First: 8000, Last: 11999}} {
		out.addLane(nil, slot.SetOf(r))
	}
	return newStream(writes, out, place{})
}

func wire(commands string) (stream []byte) {
	for request := range strings.SplitSeq(commands, ", ") {
		stream = client.AppendCommand(stream, strings.Fields(request)...)
	}
	return stream
}

// translate gives a stream its input in pieces, and returns what each lane has then.
func translate(s *stream, input []byte, step int) (string, error) {
	var failure error
	for ; len(input) > 0 && failure == nil; input = input[min(step, len(input)):] {
		s.add(input[:min(step, len(input))])
		for took := true; took; {
			took, failure = s.next()
		}
	}
	var text []byte
	for _, l := range s.out.lanes {
		for frame := l.frame.Bytes(); len(frame) > 0; {
			_, args, rest, _ := engine.NextCommand(frame, nil)
			text, frame = append(append(text, bytes.Join(args, []byte(" "))...), ';'), rest
		}
		text = append(text, '|')
	}
	return string(text), failure
}

func TestCommandsFindTheirLanes(t *testing.T) {
	writes := command.NewKeyWrites()
	for commands, want := range map[string]string{
		"SELECT 0, MULTI, INCR b, INCR a, XGROUP CREATE d g $, EXEC":     "incr b;|xgroup CREATE d g $;|",
		"PING, PUBLISH b m, SPUBLISH b m, SCRIPT LOAD x, FUNCTION FLUSH": "||",
		"RENAME b c, MSET b 1 a 2 d 3, UNLINK d a":                       "rename b c;mset b 1;|mset d 3;unlink d;|",
		"flushall async":                    "TRIMSLOTS RANGES 1 0 7999;|TRIMSLOTS RANGES 1 8000 11999;|",
		"TRIMSLOTS RANGES 2 5 6 7999 16000": "TRIMSLOTS RANGES 2 5 6 7999 7999;|TRIMSLOTS RANGES 1 8000 11999;|",
		"SFLUSH 1 2 ASYNC, CLUSTER FLUSHSLOT 9000 SYNC, SELECT 1, FLUSHDB": "TRIMSLOTS RANGES 1 1 2;|TRIMSLOTS RANGES 1 9000 9000;|",

		"RENAME b d":         "different groups",
		"RENAME a b":         "during a resharding",
		"SELECT 2, SET b 1":  "database 2",
		"JSON.SET b $ 1":     "JSON.SET",
		"EVAL x 1 b":         "lua-replicate-commands",
		"SFLUSH 1 99999":     "not a slot",
		"SWAPDB 0 1":         "SWAPDB",
		"MIGRATE h 1 b 0 10": "MIGRATE",
	} {
		got, err := translate(twoLanes(writes), wire(commands), 7)
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %q and %v, not %q", commands, got, err, want)
		}
	}
}

func TestALaneThatIsAheadGetsNothingTwice(t *testing.T) {
	s, had := twoLanes(command.NewKeyWrites()), "INCR b, FLUSHALL, INCR d"
	s.out.lanes[1].ahead = int64(len(wire(had)))
	const want = "incr b;TRIMSLOTS RANGES 1 0 7999;|decr d;|"
	if got, err := translate(s, wire(had+", DECR d"), 1000); got != want || err != nil {
		t.Errorf("got %q and %v, not %q", got, err, want)
	}
}

// However a stream is cut, it comes to the same.
func FuzzStream(f *testing.F) {
	f.Add(append(wire("MULTI, MSET b 1 d 2, SFLUSH 1 2, EXEC"), "\n*0\r\n*1\r\n$4\r\nPING\r\n"...), uint8(2))
	writes := command.NewKeyWrites()
	f.Fuzz(func(t *testing.T, input []byte, step uint8) {
		whole, pieces := twoLanes(writes), twoLanes(writes)
		want, _ := translate(whole, input, len(input))
		if got, _ := translate(pieces, input, int(step)+1); got != want || whole.offset != pieces.offset {
			t.Errorf("in pieces it gives %q up to %d, and whole %q up to %d", got, pieces.offset, want, whole.offset)
		}
	})
}

// Shards that are accepted have every slot once.
func FuzzShards(f *testing.F) {
	const node = "*3\r\n$0\r\n\r\n:7000\r\n$1\r\na\r\n"
	f.Add("*2\r\n*3\r\n:9\r\n:16383\r\n" + node + "*4\r\n:0\r\n:8\r\n" + node + node)
	f.Fuzz(func(t *testing.T, raw string) {
		reply, _ := client.ParseReply(raw)
		shards, _, err := parseShards(reply, "host:1")
		all, total := slot.Set{}, 0
		for _, s := range shards {
			all, total = all.Union(s.slots), total+s.slots.Len()
		}
		if err == nil && (all != slot.Every() || total != slot.Count) {
			t.Errorf("%s gives %d slots", reply, total)
		}
	})
}
