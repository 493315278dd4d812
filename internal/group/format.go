package group

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	"go.etcd.io/raft/v3/raftpb"

	"github.com/sorreldb/sorrel/internal/journal"
)

// The first byte of an entry's data.
const (
	entryFrames    = 1 // whole frames, each after its length; none, to mark a snapshot's instant
	entryFirstPart = 2 // the length of a large frame, and its start
	entryPart      = 3 // more of it
	entryRecord    = 4 // a recordChange
)

// The first byte of a record in the log's journal.
const (
	loggedEntry = 1 // then its term, index, type and the commit index, and its data
	loggedVote  = 2 // then the term, who has the vote, and the commit index
)

var errMalformed = errors.New("malformed record")

func appendNumbers(b []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, n)
	}
	return b
}

func readNumbers(b []byte, numbers ...*uint64) (rest []byte, err error) {
	for _, n := range numbers {
		var size int
		if *n, size = binary.Uvarint(b); size <= 0 {
			return nil, errMalformed
		}
		b = b[size:]
	}
	return b, nil
}

// logged is a record of the log: an entry, or else a vote.
type logged struct {
	entry raftpb.Entry
	// state has only the commit index beside an entry.
	state raftpb.HardState
}

func (l logged) append(b []byte) []byte {
	if e := l.entry; e.Index != 0 {
		return append(appendNumbers(append(b, loggedEntry), e.Term, e.Index, uint64(e.Type), l.state.Commit), e.Data...)
	}
	return appendNumbers(append(b, loggedVote), l.state.Term, l.state.Vote, l.state.Commit)
}

// parseLogged returns a record whose data is part of the frame.
func parseLogged(frame []byte) (l logged, err error) {
	var kind, entryType uint64
	if frame, err = readNumbers(frame, &kind); err != nil {
		return l, err
	}
	if kind == loggedVote {
		_, err = readNumbers(frame, &l.state.Term, &l.state.Vote, &l.state.Commit)
		return l, err
	}
	e := &l.entry
	e.Data, err = readNumbers(frame, &e.Term, &e.Index, &entryType, &l.state.Commit)
	if err != nil || kind != loggedEntry || e.Index == 0 || l.state.Commit > e.Index || entryType > uint64(raftpb.EntryConfChange) {
		return logged{}, errMalformed
	}
	e.Type = raftpb.EntryType(entryType)
	return l, nil
}

// frameStart returns the journal's position before a frame.
func frameStart(frame []byte, end int64) int64 {
	var length [binary.MaxVarintLen64]byte
	return end - int64(len(frame)+binary.PutUvarint(length[:], uint64(len(frame))))
}

const (
	manifestVersion  = 1
	maxManifestBytes = 64 << 20

	versionLine  = "sorrel-group %d\n"
	checksumLine = "crc32c %08x\n"
)

// manifest says who a node is, and which files make up its data. Replacing it is the one step by which those change.
type manifest struct {
	Node uint64 `json:"node"`
	// Group is 0 until the node has founded or found one. Address is the node's own in the group setting.
	Group   uint64 `json:"group"`
	Address string `json:"address"`

	Snapshot snapshotMeta `json:"snapshot"`
	// Position is where the journal has the records that follow the snapshot.
	Position int64          `json:"position"`
	Journal  journal.Layout `json:"journal"`
}

// snapshotMeta places a snapshot in the log. Its Index is 0 if there is none.
type snapshotMeta struct {
	Number uint64 `json:"number"`
	Index  uint64 `json:"index"`
	Term   uint64 `json:"term"`
	Bytes  int64  `json:"bytes"`
	Roster roster `json:"roster"`
}

func checksum(data []byte) []byte {
	return fmt.Appendf(nil, checksumLine, crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
}

func (m manifest) encode() []byte {
	text := fmt.Appendf(nil, versionLine+"%s\n", manifestVersion, toJSON(m))
	return append(text, checksum(text)...)
}

func parseManifest(path string, text []byte) (m manifest, err error) {
	body := text[:max(0, len(text)-len(checksum(nil)))]
	if !bytes.Equal(text[len(body):], checksum(body)) {
		return m, &journal.Damage{File: path, Problem: "its checksum is wrong"}
	}
	var version int
	if _, err := fmt.Sscanf(string(body), versionLine, &version); err != nil {
		return m, &journal.Damage{File: path, Problem: "it has no format version"}
	} else if version > manifestVersion {
		return m, &journal.NewerFormat{File: path, Version: version, Known: manifestVersion}
	}
	_, fields, _ := bytes.Cut(body, []byte("\n"))
	if err := json.Unmarshal(fields, &m); err != nil {
		return manifest{}, &journal.Damage{File: path, Offset: int64(len(body) - len(fields)), Problem: err.Error()}
	}
	return m, nil
}
