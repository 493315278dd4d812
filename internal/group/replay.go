package group

import (
	"encoding/binary"
	"encoding/json"

	"go.etcd.io/raft/v3/raftpb"

	"github.com/sorreldb/sorrel/internal/persist"
)

// prefetchedFrames is how many frames' keys are asked for together.
const prefetchedFrames = 32

// replay runs the frames of committed entries.
type replay struct {
	replayer persist.Replayer
	// adopt is Extension.Adopt.
	adopt  func(record []byte) error
	frames [prefetchedFrames][]byte
	// applied is the index that memory is at, but for partial.
	applied uint64
	// partial is the start of a large frame, and missing how much of it is still to come.
	partial     []byte
	missing     uint64
	partialTerm uint64
}

func (p *replay) apply(entries []raftpb.Entry) error {
	defer p.replayer.Pause()
	for _, e := range entries {
		if e.Term != p.partialTerm {
			p.partial = nil // its leader was deposed halfway through
		}
		if e.Type == raftpb.EntryNormal && len(e.Data) > 0 {
			if err := p.applyData(e); err != nil {
				return err
			}
		}
		p.applied = e.Index
	}
	return nil
}

func (p *replay) applyData(e raftpb.Entry) (err error) {
	body := e.Data[1:]
	switch e.Data[0] {
	case entryRecord:
		return p.applyRecord(body)
	case entryFrames:
		p.partial = nil
		return p.applyFrames(body)
	case entryFirstPart:
		if body, err = readNumbers(body, &p.missing); err != nil {
			return err
		}
		p.partial, p.partialTerm = []byte{}, e.Term
	case entryPart:
	default:
		return errMalformed
	}
	if p.partial == nil || uint64(len(body)) > p.missing {
		return errMalformed
	}
	if p.partial, p.missing = append(p.partial, body...), p.missing-uint64(len(body)); p.missing > 0 {
		return nil
	}
	frame := p.partial
	p.partial = nil
	return p.replayer.Frame(frame)
}

func (p *replay) applyRecord(body []byte) error {
	var c recordChange
	if err := json.Unmarshal(body, &c); err != nil || c.Name != SlotsRecord {
		return err
	}
	p.replayer.Pause()
	return p.adopt(c.Value)
}

func (p *replay) applyFrames(body []byte) error {
	defer func() { clear(p.frames[:]) }()
	for len(body) > 0 {
		frames := p.frames[:0]
		for len(body) > 0 && len(frames) < len(p.frames) {
			length, size := binary.Uvarint(body)
			if size <= 0 || length > uint64(len(body)-size) {
				return errMalformed
			}
			frames, body = append(frames, body[size:][:length]), body[size:][length:]
		}
		p.replayer.Expect(frames)
		for _, frame := range frames {
			if err := p.replayer.Frame(frame); err != nil {
				return err
			}
		}
	}
	return nil
}
