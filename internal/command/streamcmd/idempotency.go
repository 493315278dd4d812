package streamcmd

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

// What XCFGSET accepts.
const (
	maxIdempotencySeconds = 86400
	maxIdempotencyRecords = 10000
)

// origin is who sent an entry, and what they call it. Under IDMPAUTO the message is nil until it is worked out.
type origin struct{ producer, message []byte }

func (o *origin) setOrigin(option string, producer, message []byte) error {
	switch {
	case o.producer != nil:
		return handler.Error("ERR syntax error, IDMP/IDMPAUTO specified multiple times")
	case len(producer) == 0:
		return handler.Errorf("ERR syntax error, %s requires a non-empty producer ID", option)
	case option == "IDMP" && len(message) == 0:
		return handler.Error("ERR syntax error, IDMP requires a non-empty idempotent ID")
	}
	o.producer, o.message = producer, message
	return nil
}

// contentDigest names an entry by its fields, in whatever order they come.
func contentDigest(fields [][]byte) []byte {
	var low, high, carry uint64
	for i := 0; i < len(fields); i += 2 {
		h := xxh3.Hash128Seed(fields[i+1], xxh3.Hash(fields[i]))
		low, carry = bits.Add64(low, h.Lo, 0)
		high += h.Hi + carry
	}
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(make([]byte, 0, 16), low), high)
}

// answerDuplicate replies with the ID of the entry that an addition repeats, and reports whether there is one.
func answerDuplicate(c *handler.Call, e *engine.Entry, a *addition) bool {
	s := openStream(e)
	id, repeats := s.Recorded(a.producer, a.message)
	if repeats = repeats && !s.HasLapsed(id, uint64(c.Tx.ExpiryNow())); !a.autoMs {
		// In a replay the ID tells, whatever has become of the record.
		id, repeats = a.id, !s.LastID.Less(a.id)
	}
	if repeats {
		s.Idempotency.Duplicates++
		e.ChangedAside("")
		effect := c.Tx.Effect("XADD").Arg(e.Name()).Word("IDMP").Arg(a.producer).Arg(a.message)
		withID(effect, id).Args(a.fields)
		replyID(c.Reply, id)
	}
	return repeats
}

// recordOrigin is for a command that reports its change itself.
func recordOrigin(c *handler.Call, e *engine.Entry, o origin, id stream.ID) {
	s := openStream(e)
	if s.Idempotency.Added == 0 {
		stateIdempotency(c, e) // it may have come from settings that a replay does not have
	}
	s.Record(o.producer, o.message, id)
	withID(c.Tx.Effect("XIDMPRECORD").Arg(e.Name()).Arg(o.producer).Arg(o.message), id)
}

func stateIdempotency(c *handler.Call, e *engine.Entry) {
	now := openStream(e).Idempotency
	c.Tx.Effect("XCFGSET").Arg(e.Name()).
		Word("IDMP-DURATION").Int(int64(now.DurationSeconds)).Word("IDMP-MAXSIZE").Int(int64(now.MaxSize))
}

func xidmprecord(c *handler.Call) error {
	o := origin{c.Args[2], c.Args[3]}
	id, err := parseID(c.Args[4])
	switch {
	case err != nil:
		return err
	case len(o.producer) == 0:
		return handler.Error("ERR producer ID must be non-empty")
	case len(o.message) == 0:
		return handler.Error("ERR idempotent ID must be non-empty")
	}
	e, err := c.Write(0, keyspace.Stream)
	s, err := existingStream(e, err)
	if err != nil {
		return err
	}
	if !s.Has(id) {
		return handler.Error("ERR No such message in stream")
	}
	switch old, ok := s.Recorded(o.producer, o.message); {
	case !ok || c.Tx.Replaying() || s.HasLapsed(old, uint64(c.Tx.Now())):
		recordOrigin(c, e, o, id)
		e.ChangedAside("")
	case old != id:
		return handler.Error("ERR IID already exists for this producer with a different stream ID")
	}
	c.Reply.OK()
	return nil
}

func xcfgset(c *handler.Call) error {
	e, err := c.Write(0, keyspace.Stream)
	s, err := existingStream(e, err)
	if err != nil {
		return err
	}
	if len(c.Args) == 2 {
		return handler.Error("ERR At least one parameter must be specified")
	}
	var seconds, size int32
	for i := 2; i < len(c.Args) && err == nil; i += 2 {
		switch more := i+1 < len(c.Args); {
		case more && handler.Is(c.Args[i], "idmp-duration"):
			err = idempotencySetting(c, i+1, &seconds, "IDMP-DURATION", maxIdempotencySeconds, "seconds")
		case more && handler.Is(c.Args[i], "idmp-maxsize"):
			err = idempotencySetting(c, i+1, &size, "IDMP-MAXSIZE", maxIdempotencyRecords, "entries")
		default:
			err = handler.ErrSyntax
		}
	}
	if err != nil {
		return err
	}
	wanted := s.Idempotency
	if seconds != 0 {
		wanted.DurationSeconds = seconds
	}
	if size != 0 {
		wanted.MaxSize = size
	}
	if wanted != s.Idempotency {
		if err := c.Tx.Afford(s.RecordCount()); err != nil {
			return err
		}
		s.Idempotency = wanted
		s.ClearRecords()
		e.ChangedAside("")
		stateIdempotency(c, e)
	}
	c.Reply.OK()
	return nil
}

func idempotencySetting(c *handler.Call, i int, setting *int32, name string, most int64, unit string) error {
	if *setting != 0 {
		return handler.Errorf("ERR %s specified multiple times", name)
	}
	n, err := c.Int(i)
	if err == nil && (n < 1 || n > most) {
		return handler.Errorf("ERR %s must be between 1 and %d %s", name, most, unit)
	}
	*setting = int32(n)
	return err
}

// countRecords counts the producers and records that have not lapsed.
func countRecords(c *handler.Call, s stream.Stream) (producers, records int, err error) {
	if err := c.Tx.Afford(s.RecordCount()); err != nil {
		return 0, 0, err
	}
	for _, p := range s.Producers() {
		before := records
		for _, id := range p.Records() {
			if !s.HasLapsed(id, uint64(c.Tx.Now())) {
				records++
			}
		}
		producers += min(records-before, 1)
	}
	return producers, records, nil
}
