package command

import (
	"encoding/binary"
	"strings"

	"github.com/sorreldb/sorrel/internal/command/handler"
)

// index finds a command by its word, in any case. A Go map would need the word lowered and fully hashed
// first, which takes longer than a GET.
type index struct {
	slots []indexSlot // open addressing, at most a quarter full
}

type indexSlot struct {
	ends uint64
	// exactLength is the word's length if that and ends tell it from any other, and otherwise 0.
	exactLength int
	command     *row
}

func indexSlots(commands int) int {
	n := 4
	for n < 4*commands {
		n *= 2
	}
	return n
}

// endsOf returns the first and last four bytes of a word that is not empty, with letters in lower case.
func endsOf(word []byte) uint64 {
	const lower = 0x2020202020202020
	n := len(word)
	if n < 4 {
		return uint64(word[0]) | uint64(word[n/2])<<8 | uint64(word[n-1])<<16 | lower
	}
	return uint64(binary.LittleEndian.Uint32(word)) | uint64(binary.LittleEndian.Uint32(word[n-4:]))<<32 | lower
}

func (x *index) home(ends uint64) int { return int(ends*0x9e3779b97f4a7c15>>48) & (len(x.slots) - 1) }

func (x *index) add(c *row) {
	slot := indexSlot{ends: endsOf([]byte(c.word)), command: c}
	if len(c.word) <= 8 && !strings.ContainsFunc(c.word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		slot.exactLength = len(c.word)
	}
	i := x.home(slot.ends)
	for x.slots[i].command != nil {
		i = (i + 1) & (len(x.slots) - 1)
	}
	x.slots[i] = slot
}

func (x *index) find(word []byte) *row {
	if len(word) == 0 {
		return nil
	}
	ends := endsOf(word)
	for i := x.home(ends); ; i = (i + 1) & (len(x.slots) - 1) {
		slot := &x.slots[i]
		if slot.command == nil || slot.ends == ends && (slot.exactLength == len(word) || handler.Is(word, slot.command.word)) {
			return slot.command
		}
	}
}
