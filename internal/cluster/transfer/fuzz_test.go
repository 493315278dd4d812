package transfer

import (
	"bytes"
	"testing"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// feed sends the packets that | separates, and one that ends any transfer. It drops what comes back.
func feed(end *testkit.PacketEnd, packets []byte, last ...byte) {
	go func() {
		for _, packet := range append(bytes.Split(packets, []byte("|")), last) {
			_ = end.Send(packet) // the other end may have given up
		}
	}()
	go func() {
		for {
			if packet, err := end.Receive(); err != nil || packet[0] == packetFailed {
				_ = end.Close()
				return
			}
		}
	}()
}

// Whatever comes, the receiver ends, and touches only its own slots.
func FuzzReceive(f *testing.F) {
	for _, command := range [][]string{
		{"MSET", "{m}a", "1", "{m}b", "2"}, {"SET", "kept", "2"}, {"FLUSHALL"}, {"SELECT", "1"}, {"RENAME", "{m}a", "kept"},
		{"EVAL", "redis.call('DEL', 'kept')", "1", "{m}"}, {"SORT", "{m}a", "BY", "*"}, {"BLPOP", "{m}list", "0"}, {"MULTI"},
		{"RESTORE", "{m}list", "0", "\x01\x01\x01a\x0b\x00\x00\x00\x00\x00\x00\x00\x00\x00", "ABSTTL"},
	} {
		whole := client.AppendCommand([]byte{packetCommands}, command...)
		f.Add(whole)
		f.Add(bytes.Join([][]byte{whole[:9], whole[9:]}, []byte("|c")))
	}
	target := newStage(f).target
	target.run("SET kept 1")
	f.Fuzz(func(t *testing.T, packets []byte) {
		ours, theirs := testkit.PacketLink()
		feed(ours, packets, packetEnd)
		_ = Receive(t.Context(), target.Instance(), moving, theirs) // most are refused
		target.Engine().Alone(func(tx *engine.Tx) {
			tx.DropSlots(moving)
			counts := tx.SlotCounts()
			for n, count := range counts {
				if kept := slot.Slot(n) == slot.Of([]byte("kept")); count > 1 || (count == 1) != kept {
					t.Errorf("slot %d has %d keys", n, count)
				}
			}
		})
	})
}

// Whatever comes back, the sender ends.
func FuzzReports(f *testing.F) {
	for _, seed := range []string{"k\x00|k\x1f|f", "f", "k\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", "k\x05|k\x01", "xwhy", "k"} {
		f.Add([]byte(seed))
	}
	source := newStage(f).source
	source.run("SET {m} 1")
	f.Fuzz(func(t *testing.T, packets []byte) {
		ours, theirs := testkit.PacketLink()
		feed(ours, packets, packetFailed)
		s := Start(t.Context(), source.Instance(), moving, engine.Trusting, theirs)
		defer s.Close()
		if s.CatchUp() == nil && s.Drain() == nil && s.Progress().Bytes == 0 {
			t.Error("a transfer succeeded though nothing was committed")
		}
	})
}
