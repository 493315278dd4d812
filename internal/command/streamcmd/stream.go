package streamcmd

import (
	"bytes"
	"math"
	"strconv"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

const (
	errStreamID    handler.Error = "ERR Invalid stream ID specified as stream command argument"
	errStreamStart handler.Error = "ERR invalid start ID for the interval"
	errStreamEnd   handler.Error = "ERR invalid end ID for the interval"
)

func errNoGroup(key, group []byte, context string) error {
	return handler.Errorf("NOGROUP No such key '%s' or consumer group '%s'%s", handler.UntilZero(key), handler.UntilZero(group), context)
}

func errNoSuchGroup(key, group []byte) error {
	return handler.Errorf("NOGROUP No such consumer group '%s' for key name '%s'", handler.UntilZero(group), handler.UntilZero(key))
}

func openStream(e *engine.Entry) stream.Stream { return stream.Open(e.Env(), e.Bytes()) }

func createStream(c *handler.Call, e *engine.Entry) stream.Stream {
	var empty [stream.BodyBytes]byte
	e.Set(keyspace.Stream, empty[:], keyspace.NoExpiry)
	s, settings := openStream(e), c.Config()
	s.Idempotency.DurationSeconds, s.Idempotency.MaxSize = int32(settings.StreamIdmpDuration), int32(settings.StreamIdmpMaxsize)
	return s
}

// existingStream returns the stream of a key that a command cannot do without.
func existingStream(e *engine.Entry, err error) (stream.Stream, error) {
	switch {
	case err != nil:
		return stream.Stream{}, err
	case !e.Exists():
		return stream.Stream{}, handler.ErrNoSuchKey
	}
	return openStream(e), nil
}

// streamGroup is a consumer group with what it belongs to.
type streamGroup struct {
	stream.Group
	entry  *engine.Entry
	stream stream.Stream
}

// findGroup looks a group up in a key that holds a stream, or nothing.
func findGroup(e *engine.Entry, name []byte) (g streamGroup, ok bool) {
	if e.Exists() {
		g.entry, g.stream = e, openStream(e)
		g.Group, ok = g.stream.Group(name)
	}
	return g, ok
}

// namedGroup returns the group of a command that starts with "key group".
func namedGroup(c *handler.Call, e *engine.Entry) (streamGroup, error) {
	if err := e.Expect(keyspace.Stream); err != nil {
		return streamGroup{}, err
	}
	g, ok := findGroup(e, c.Args[2])
	if !ok {
		return g, errNoGroup(c.Args[1], c.Args[2], "")
	}
	return g, nil
}

// parseIDPart reads half of an ID. Besides plain digits, Redis takes whatever C's strtoull does.
func parseIDPart(text []byte) (uint64, bool) {
	if n, ok := number.ParseInt(text); ok {
		return uint64(n), n >= 0
	}
	text = bytes.TrimLeft(text, resp.Blanks)
	text, negative := bytes.CutPrefix(text, []byte("-"))
	if !negative {
		text = bytes.TrimPrefix(text, []byte("+"))
	}
	n, err := strconv.ParseUint(string(text), 10, 64)
	if negative {
		n = -n
	}
	return n, err == nil
}

// parseIDOr reads "ms-seq", or "ms" with a given seq.
func parseIDOr(seq uint64, arg []byte) (stream.ID, error) {
	const maxBytes = 127
	msText, seqText, hasSeq := bytes.Cut(handler.Excerpt(arg, maxBytes), []byte("-"))
	ms, ok := parseIDPart(msText)
	if ok && hasSeq {
		seq, ok = parseIDPart(seqText)
	}
	if !ok || len(arg) > maxBytes {
		return stream.ID{}, errStreamID
	}
	return stream.ID{Ms: ms, Seq: seq}, nil
}

func parseID(arg []byte) (stream.ID, error) { return parseIDOr(0, arg) }

// parseIDOrExtreme also takes "-" and "+".
func parseIDOrExtreme(seq uint64, arg []byte) (stream.ID, error) {
	switch string(arg) {
	case "-":
		return stream.ID{}, nil
	case "+":
		return stream.MaxID(), nil
	}
	return parseIDOr(seq, arg)
}

// idList is room for the IDs of a usual request, on the stack.
type idList [16]stream.ID

// parse reads IDs up to the first argument that is none.
func (room *idList) parse(args [][]byte) ([]stream.ID, error) {
	ids := room[:0]
	for _, arg := range args {
		id, err := parseID(arg)
		if err != nil {
			return ids, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// parseBound reads one end of a range. One that starts with "(" is moved inwards.
func parseBound(arg []byte, seq uint64, inwards func(stream.ID) (stream.ID, bool), empty error) (stream.ID, error) {
	if len(arg) < 2 || arg[0] != '(' {
		return parseIDOrExtreme(seq, arg)
	}
	id, err := parseIDOr(seq, arg[1:])
	if err != nil {
		return id, err
	}
	if id, ok := inwards(id); ok {
		return id, nil
	}
	return id, empty
}

func parseFirstID(arg []byte) (stream.ID, error) {
	return parseBound(arg, 0, stream.ID.Next, errStreamStart)
}

func parseIDRange(start, end []byte) (first, last stream.ID, err error) {
	if first, err = parseFirstID(start); err == nil {
		last, err = parseBound(end, math.MaxUint64, stream.ID.Prev, errStreamEnd)
	}
	return first, last, err
}

// idText has room for an ID, and for what printing scribbles after it.
type idText [stream.MaxIDLen + 8]byte

func replyID(w *resp.Writer, id stream.ID) {
	var text idText
	w.Bulk(id.AppendTo(text[:0]))
}

// withID adds an ID to an effect.
func withID(f *engine.Frame, id stream.ID) *engine.Frame {
	if f == nil {
		return nil
	}
	var text idText
	return f.Arg(id.AppendTo(text[:0]))
}

// replyEntry writes an entry as the start of an array that has some more elements.
func replyEntry(w *resp.Writer, e *stream.Entry, more int) {
	var buf packed.Buffer
	w.Array(2 + more)
	replyID(w, e.ID)
	w.Array(2 * e.Fields)
	for range e.Fields {
		w.Bulk(e.Name(&buf))
		w.Bulk(e.Value(&buf))
	}
}

// affordEntry announces the work of replying with the entry that r has come to.
func affordEntry(c *handler.Call, r *stream.Reader) error {
	const bytesPerEntry, bytesPerField = 64, 32
	return c.Tx.AffordBytes(bytesPerEntry + r.Fields*bytesPerField + r.Bytes())
}

// affordEntries announces the work of replying with at most limit of a reader's entries, and counts them.
func affordEntries(c *handler.Call, r stream.Reader, limit int64) (count int, err error) {
	for ; err == nil && int64(count) < limit && r.Next(); count++ {
		err = affordEntry(c, &r)
	}
	return count, err
}

// replyEntries writes an array of at most limit of a reader's entries.
func replyEntries(c *handler.Call, r stream.Reader, limit int64) error {
	count, err := affordEntries(c, r, limit)
	if err != nil {
		return err
	}
	c.Reply.Array(count)
	for range count {
		r.Next()
		replyEntry(c.Reply, &r.Entry, 0)
	}
	return nil
}

// orUnlimited turns a COUNT for which 0 means all into a limit.
func orUnlimited(count int64) int64 {
	if count <= 0 {
		return math.MaxInt64
	}
	return count
}
