package conformance

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/cluster/transfer"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// The last tag's slot stays where it is.
var transferTags = []string{"{a}", "{b}", "{c}"}

// Slots that are copied under random commands, expiry and snapshots must arrive as they are, and be so after a restart.
func TestTransfer(t *testing.T) {
	for n := range uint64(max(*commandCount/episodeCommands/6, 1)) {
		t.Run(fmt.Sprint("seed", *firstSeed+n), func(t *testing.T) { transferEpisode(t, *firstSeed+n) })
	}
}

func startNode(t *testing.T, c *clock) durable {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	d := durable{dir: dir, clock: c, flags: []string{"--cluster-enabled", "yes"}}.startOn(t, vfs.NewMem(dir))
	d.Engine().Freeze(false)
	return d
}

func (d durable) serve(slots slot.Set) {
	d.Engine().Alone(func(*engine.Tx) { d.Instance().ServeSlots(slots) })
}

func transferEpisode(t *testing.T, seed uint64) {
	const ballastKeys, transfers = 3000, 4
	source := startNode(t, clockAt(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)))
	g, client := newGenerator(seed, resp2, declarationsOf(t, source.addr)), testkit.Dial(t, source.addr)
	g.deck = slices.DeleteFunc(g.deck, func(d *declaration) bool {
		return strings.HasPrefix(d.name, "flush") || strings.HasPrefix(d.name, "function") || d.name == "keys"
	})
	var moving slot.Set
	// Ballast keeps the walk in the middle of each slot for a while.
	addBallast, dropBallast := []words{}, []words{}
	for _, tag := range transferTags[:2] {
		moving.Add(slot.Of([]byte(tag)))
		for i := range ballastKeys {
			key := fmt.Sprint(tag, "ballast", i)
			addBallast, dropBallast = append(addBallast, words{"SETRANGE", key, "700", "x"}), append(dropBallast, words{"DEL", key})
		}
	}
	step := func() {
		pipeline(client, taggedCommands(g, source))
		source.clock.advance(time.Duration(g.Int64N(int64(lifetimeSlots / 50 * lifetimeSlot))))
	}
	for round := range transfers {
		for range 50 {
			step()
		}
		pipeline(client, addBallast)
		stopSaving := keepSaving(testkit.Dial(t, source.addr), round%2 == 1)
		var target durable
		for caution, moved := max(engine.Trusting, engine.Caution(round%4-1)), false; !moved; caution++ {
			target = startNode(t, source.clock)
			target.serve(slot.Set{})
			moved = transferDuring(t, source, target, moving, caution, step, func() {
				pipeline(client, dropBallast)
				must(t, stopSaving())
			})
		}
		restarted := target.startOn(t, target.files.PowerCut(nil))
		for _, other := range []durable{target, restarted} {
			other.Engine().Freeze(true)
			other.serve(slot.Every())
			expectSameData(t, source, other)
			must(t, other.Close())
		}
		source.serve(slot.Every())
		source.Engine().Freeze(false)
	}
}

// transferDuring lets a packet through for every few steps. It leaves the source frozen, and serving only what has moved,
// unless it reports that more caution is needed.
func transferDuring(t *testing.T, source, target durable, moving slot.Set, caution engine.Caution, step, beforeHold func()) bool {
	var caughtUp atomic.Bool
	out, in := testkit.PacketLink()
	turns, received, walked := make(chan struct{}, 1), make(chan error, 1), make(chan error, 1)
	out.BeforeSend = func([]byte) {
		if !caughtUp.Load() {
			select {
			case <-turns:
			case <-time.After(10 * time.Millisecond): // a step may be waiting for this packet
			}
		}
	}
	go func() { received <- transfer.Receive(t.Context(), target.Instance(), moving, in) }()
	sender := transfer.Start(t.Context(), source.Instance(), moving, caution, out)
	defer sender.Close()
	go func() { walked <- sender.CatchUp() }()
	for len(walked) == 0 {
		step()
		step()
		if len(turns) == 0 {
			turns <- struct{}{}
		}
	}
	err := <-walked
	if errors.Is(err, engine.ErrUndeclared) && caution < engine.Certain {
		return false
	}
	must(t, err)
	caughtUp.Store(true)
	step()
	beforeHold()
	release, err := source.Instance().HoldSlots(t.Context(), moving)
	must(t, err)
	defer release()
	must(t, sender.Drain())
	must(t, <-received)
	source.Engine().Freeze(true)
	source.serve(moving)
	return true
}

// taggedCommands returns some random commands, whose keys are all in one slot. Some are in scripts that declare none.
func taggedCommands(g *generator, node durable) (commands []words) {
	for tag, scripted := pick(g, transferTags), g.chance(30); len(commands) < 10; {
		for _, command := range commandsOf(g.next()) {
			var args [][]byte
			for _, word := range command {
				args = append(args, []byte(word))
			}
			command = slices.Clone(command)
			for _, use := range node.Instance().AppendKeyUses(nil, args) {
				command[use.Index] = tag + string(args[use.Index])
			}
			if scripted {
				command = append(words{"EVAL", "return redis.pcall(unpack(ARGV))", "0"}, command...)
			}
			commands = append(commands, command)
		}
	}
	return commands
}
