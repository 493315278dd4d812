package streamcmd

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

const (
	errStreamIDZero     handler.Error = "ERR The ID specified in XADD must be greater than 0-0"
	errStreamIDTooSmall handler.Error = "ERR The ID specified in XADD is equal or smaller than the target stream top item"
	errStreamExhausted  handler.Error = "ERR The stream has exhausted the last possible ID, unable to add more items"
	errStreamEntrySize  handler.Error = "ERR Elements are too large to be stored"
	errIdempotentWithID handler.Error = "ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs"
)

// smallEntryBytes is the size up to which copying an entry to a blocked reader costs less than waking it.
const smallEntryBytes = 4 << 10

// addition is the request of an XADD.
type addition struct {
	trimOptions
	origin
	onlyIfExists bool
	// id holds as much as is given.
	id              stream.ID
	autoMs, autoSeq bool
	fields          [][]byte
	bytes           int // in fields
}

func (a *addition) parse(c *handler.Call) error {
	args := c.Args[2:]
	for a.autoMs = true; len(args) > 0 && string(args[0]) != "*"; {
		used, err := a.parseOption(args)
		if err == nil && used == 0 {
			a.autoMs, err = false, a.parseID(c, args[0])
		}
		if err != nil {
			return err
		}
		if args = args[used:]; used == 0 {
			break
		}
	}
	if err := a.settle(c); err != nil {
		return err
	}
	if len(args) < 3 || len(args)%2 == 0 {
		return handler.ErrArity("xadd")
	}
	if a.fields = args[1:]; !a.autoMs && !a.autoSeq && a.id.IsZero() {
		return errStreamIDZero
	}
	for _, f := range a.fields {
		a.bytes += len(f)
	}
	if a.bytes > stream.MaxEntryBytes {
		return errStreamEntrySize
	}
	return nil
}

// parseOption returns how many arguments the option at the start of args has, or 0 if there is none.
func (a *addition) parseOption(args [][]byte) (int, error) {
	switch word := args[0]; {
	case len(word) == 0 || word[0] <= '9':
		return 0, nil
	case handler.Is(word, "nomkstream"):
		a.onlyIfExists = true
		return 1, nil
	case handler.Is(word, "idmpauto") && len(args) > 1:
		return 2, a.setOrigin("IDMPAUTO", args[1], nil)
	case handler.Is(word, "idmp") && len(args) > 2:
		return 3, a.setOrigin("IDMP", args[1], args[2])
	}
	return a.trimOptions.parseOption(args)
}

func (a *addition) parseID(c *handler.Call, arg []byte) (err error) {
	if arg, a.autoSeq = bytes.CutSuffix(arg, []byte("-*")); a.autoSeq && bytes.IndexByte(arg, '-') >= 0 {
		return errStreamID
	}
	if a.id, err = parseID(arg); err == nil && a.producer != nil && !c.Tx.Replaying() {
		return errIdempotentWithID
	}
	return err
}

// idAfter returns the ID that the entry gets in a stream whose last is given.
func (a *addition) idAfter(last stream.ID, now int64) (stream.ID, error) {
	id := a.id
	next, ok := last.Next()
	switch {
	case !ok:
		return id, errStreamExhausted
	case a.autoMs:
		if id.Ms = uint64(now); id.Ms <= last.Ms {
			id = next
		}
	case a.autoSeq && id.Ms == last.Ms:
		id.Seq = next.Seq
	}
	if !last.Less(id) {
		return id, errStreamIDTooSmall
	}
	return id, nil
}

func xadd(c *handler.Call) error {
	var a addition
	if err := a.parse(c); err != nil {
		return err
	}
	e, err := c.Write(0, keyspace.Stream)
	if err != nil {
		return err
	}
	if !e.Exists() && a.onlyIfExists {
		c.Reply.Null()
		return nil
	}
	if a.producer != nil && a.message == nil {
		a.message = contentDigest(a.fields)
	}
	if a.bytes > smallEntryBytes {
		if err := c.Tx.AffordBytes(a.bytes * e.Waiters()); err != nil {
			return err
		}
	}
	var s stream.Stream
	var last stream.ID
	if e.Exists() {
		if s = openStream(e); a.producer != nil && answerDuplicate(c, e, &a) {
			return nil
		}
		if err := a.afford(c, s); err != nil {
			return err
		}
		last = s.LastID
	}
	id, err := a.idAfter(last, c.Tx.Now())
	if err != nil {
		return err
	}
	if !e.Exists() {
		s = createStream(c, e)
	}
	appendEntry(c, e, s, id, &a)
	a.apply(c, e, s)
	return nil
}

func appendEntry(c *handler.Call, e *engine.Entry, s stream.Stream, id stream.ID, a *addition) {
	var room idText
	text, settings := id.AppendTo(room[:0]), c.Config()
	s.Append(id, a.fields, stream.Limits{Bytes: settings.StreamNodeMaxBytes, Entries: settings.StreamNodeMaxEntries})
	e.Changed("xadd")
	c.Tx.Effect("XADD").Arg(e.Name()).Arg(text).Args(a.fields)
	// A replay must not sweep more for being later, so the entry's time stands for the present, if it can.
	present := id.Ms
	if present > uint64(c.Tx.Now()) {
		present = uint64(c.Tx.ExpiryNow())
	}
	if s.Sweep(present); a.producer != nil {
		recordOrigin(c, e, a.origin, id)
	}
	c.Reply.Bulk(text)
}

func xsetid(c *handler.Call) error {
	id, err := parseID(c.Args[2])
	if err != nil {
		return err
	}
	added, maxDeleted := int64(-1), stream.ID{}
	for i := 3; i < len(c.Args) && err == nil; i += 2 {
		switch more := i+1 < len(c.Args); {
		case more && handler.Is(c.Args[i], "entriesadded"):
			if added, err = c.Int(i + 1); added < 0 {
				err = handler.Error("ERR entries_added must be positive")
			}
		case more && handler.Is(c.Args[i], "maxdeletedid"):
			if maxDeleted, err = parseID(c.Args[i+1]); id.Less(maxDeleted) {
				err = handler.Error("ERR The ID specified in XSETID is smaller than the provided max_deleted_entry_id")
			}
		default:
			err = handler.ErrSyntax
		}
	}
	if err != nil {
		return err
	}
	e, err := c.Write(0, keyspace.Stream)
	s, err := existingStream(e, err)
	if err != nil {
		return err
	}
	switch later := s.After(id); {
	case id.Less(s.MaxDeletedID) && !c.Tx.Replaying(): // Redis 6.2 allows it
		return handler.Error("ERR The ID specified in XSETID is smaller than current max_deleted_entry_id")
	case later.Next():
		return handler.Error("ERR The ID specified in XSETID is smaller than the target stream top item")
	case added >= 0 && added < int64(s.Len()):
		return handler.Error("ERR The entries_added specified in XSETID is smaller than the target stream length")
	}
	if err := c.Tx.Afford(s.GroupCount()); err != nil {
		return err
	}
	if s.SetLastID(id); added >= 0 {
		s.EntriesAdded = added
	}
	if !maxDeleted.IsZero() || id.Less(s.MaxDeletedID) {
		s.MaxDeletedID = maxDeleted
	}
	e.ChangedAside("xsetid")
	c.Reply.OK()
	return nil
}
