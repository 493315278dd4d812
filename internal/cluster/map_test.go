package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/sorreldb/sorrel/internal/slot"
)

// Requests come in any order, late and more than once.
func TestTheMapStaysSound(t *testing.T) {
	random, m := rand.New(rand.NewPCG(1, 2)), &Map{Version: 1, Keeper: 1}
	_ = m.enter(Group{ID: 1}, slot.Every())
	var earlier []request
	moved := 0
	for range 1500 {
		g := m.Groups[random.IntN(len(m.Groups))]
		m = m.joined(g, g.ID == m.Keeper || random.IntN(5) > 0)
		first, other := slot.Slot(random.IntN(40)), &Group{ID: 1 + random.Uint64N(5)}
		move := Move{g.ID, other.ID, slot.SetOf(slot.Range{First: first, Last: first + 9}).Intersect(g.Slots)}
		choices := []request{{Do: doAdd, Group: other}, {Do: doRemove, Group: other}, {Do: doWant, Version: m.Version, Moves: []Move{move}}}
		for _, move := range m.Moves {
			choices = append(choices, request{Do: doBegin, Piece: &Piece{Move: move}})
		}
		for _, p := range m.Pieces {
			choices = append(choices, request{Do: doEnd, Outcome: &outcome{p, random.IntN(3) > 0}})
		}
		if len(earlier) > 0 {
			choices = append(choices, earlier[random.IntN(len(earlier))])
		}
		if random.IntN(20) == 0 {
			choices = []request{{Do: doCancel}, {Do: doForget, Group: other}}
		}
		r, before := choices[random.IntN(len(choices))], m.clone()
		next, _ := m.change(r)
		if !reflect.DeepEqual(m.clone(), before) || next != m && next.Version != m.Version+1 {
			t.Fatalf("%s has altered the old map, or not its version", r.Do)
		}
		if next != m && r.Do == doEnd && r.Outcome.Released {
			moved++
		}
		m, earlier = next, append(earlier, r)
		checkMap(t, m)
	}
	if moved < 20 {
		t.Errorf("only %d pieces have moved", moved)
	}
}

func checkMap(t *testing.T, m *Map) {
	total, busy, moves := m.Unassigned().Len(), map[uint64]bool{}, m.clone().Moves
	for _, g := range m.Groups {
		total += g.Slots.Len()
	}
	for _, p := range m.Pieces {
		if moves = append(moves, p.Move); busy[p.From] || busy[p.To] {
			t.Fatalf("a group is in two pieces: %+v", m)
		}
		busy[p.From], busy[p.To] = true, true
	}
	for _, move := range moves {
		if from, _ := m.Group(move.From); m.group(move.To) == nil || move.From == move.To || !move.Slots.Minus(from.Slots).Empty() {
			t.Fatalf("a move cannot be made: %+v", m)
		}
	}
	if total != slot.Count {
		t.Fatalf("a slot has two groups: %+v", m)
	}
}

func FuzzRequests(f *testing.F) {
	f.Add(`{"do":"want","version":1,"moves":[{"from":1,"to":2,"slots":"0-5"}]}`)
	f.Add(`{"do":"end","outcome":{"number":1,"from":1,"to":2,"slots":"7","released":true}}`)
	f.Add(`{"do":"forget","group":{"id":2}}`)
	f.Fuzz(func(t *testing.T, text string) {
		m := &Map{Version: 1, Keeper: 1, Groups: []Group{{ID: 1, Slots: slot.Every()}, {ID: 2}}}
		m.Pieces = []Piece{{1, Move{1, 2, slot.SetOf(slot.Range{First: 7, Last: 7})}}}
		if r := (request{}); json.Unmarshal([]byte(text), &r) == nil {
			next, _ := m.change(r)
			checkMap(t, next)
		}
	})
}

func FuzzMessages(f *testing.F) {
	f.Add([]byte("\x00\x04news\x05hello\x01\x00\x00"))
	f.Add([]byte("\x00\xff\xff\xff\xff\xff\xff\xff\xff\x7fx"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second bundle
		_ = readMessages(bytes.NewReader(data), first.add)
		if err := readMessages(bytes.NewReader(first.data), second.add); !errors.Is(err, io.EOF) || !bytes.Equal(first.data, second.data) {
			t.Errorf("%q became %q: %v", first.data, second.data, err)
		}
	})
}
