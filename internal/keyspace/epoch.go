package keyspace

import "github.com/sorreldb/sorrel/internal/mem"

// NextEpoch makes every record unsaved. All must be saved, and no one else may be using any shard.
// A record that is put in a table counts as saved.
func (s *Space) NextEpoch() { s.epoch ^= epochBit }

// MarkSaved notes that the present snapshot has no further need of a record.
func (s *Space) MarkSaved(r Record) { *r.header() = *r.header()&^epochBit | s.epoch }

// IsSaved reports whether a record has been marked since the last NextEpoch.
func (p Part) IsSaved(r Record) bool { return *r.header()&epochBit == p.space.epoch }

// FindUnsaved returns an unsaved record whose key has a hash, or the zero Record.
func (p Part) FindUnsaved(hash uint64) Record {
	heap := p.space.heap
	return Record{heap, p.root.table.Find(heap, hash, func(ref mem.Ref) bool {
		return !p.IsSaved(Record{heap, ref}) && p.space.HashOf(Record{heap, ref}) == hash
	})}
}
