package persist

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/journal"
)

const (
	manifestName     = "manifest"
	manifestVersion  = 1
	maxManifestBytes = 1 << 20

	versionLine  = "sorrel-data %d\n"
	snapshotLine = "snapshot %d position %d\n"
	openRunLine  = "open-run %d %d salt %x from %d\n"
	runLine      = "run %d %d salt %x from %d to %d\n"
	dumpLine     = "dump %q bytes %d sum %x ours %t\n"
	checksumLine = "crc32c %08x\n"
)

// manifest says which files make up the data. Replacing it is the one step by which that changes.
type manifest struct {
	// snapshot is the number of the snapshot, or 0. The journal goes on from its position.
	snapshot uint64
	position int64
	journal  journal.Layout
	// dumps is the files beside the data directory that a start need not stop for.
	dumps []dump
}

// blank reports whether nothing was ever stored, so that this is still the first start.
func (m manifest) blank() bool { return m.snapshot == 0 && len(m.journal) == 0 }

func (m manifest) clone() manifest {
	m.journal, m.dumps = slices.Clone(m.journal), slices.Clone(m.dumps)
	return m
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

func (m manifest) encode() []byte {
	text := fmt.Appendf(nil, versionLine+snapshotLine, manifestVersion, m.snapshot, m.position)
	for _, r := range m.journal {
		if r.Open {
			text = fmt.Appendf(text, openRunLine, r.First, r.Last, r.Salt, r.Start)
		} else {
			text = fmt.Appendf(text, runLine, r.First, r.Last, r.Salt, r.Start, r.End)
		}
	}
	for _, d := range m.dumps {
		text = fmt.Appendf(text, dumpLine, d.name, d.bytes, d.sum, d.ours)
	}
	return fmt.Appendf(text, checksumLine, checksum(text))
}

func parseManifest(path string, text []byte) (m manifest, err error) {
	body := text[:max(0, len(text)-len(fmt.Sprintf(checksumLine, 0)))]
	if !bytes.Equal(text[len(body):], fmt.Appendf(nil, checksumLine, checksum(body))) {
		return m, &journal.Damage{File: path, Problem: "its checksum is wrong"}
	}
	var version, offset int
	for line := range strings.Lines(string(body)) {
		if offset == 0 {
			if _, err = fmt.Sscanf(line, versionLine, &version); version > manifestVersion {
				return m, &journal.NewerFormat{File: path, Version: version, Known: manifestVersion}
			}
		} else {
			err = m.parseLine(line)
		}
		if err != nil {
			return manifest{}, &journal.Damage{File: path, Offset: int64(offset), Problem: err.Error()}
		}
		offset += len(line)
	}
	if version == 0 {
		return manifest{}, &journal.Damage{File: path, Problem: "it has no format version"}
	}
	return m, nil
}

func (m *manifest) parseLine(line string) (err error) {
	var r journal.Run
	switch word, _, _ := strings.Cut(line, " "); word {
	case "snapshot":
		_, err = fmt.Sscanf(line, snapshotLine, &m.snapshot, &m.position)
	case "open-run":
		r.Open = true
		_, err = fmt.Sscanf(line, openRunLine, &r.First, &r.Last, &r.Salt, &r.Start)
		m.journal = append(m.journal, r)
	case "run":
		_, err = fmt.Sscanf(line, runLine, &r.First, &r.Last, &r.Salt, &r.Start, &r.End)
		m.journal = append(m.journal, r)
	case "dump":
		var d dump
		_, err = fmt.Sscanf(line, dumpLine, &d.name, &d.bytes, &d.sum, &d.ours)
		m.dumps = append(m.dumps, d)
	default:
		err = errors.New("a line of an unknown kind")
	}
	return err
}
