package command

import (
	"math"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

// streamRead is the options of XREAD or XREADGROUP.
type streamRead struct {
	limit   int64
	blocks  bool
	timeout time.Duration

	grouped         bool
	group, consumer []byte
	noAck           bool
	claims          bool
	minIdle         int64
}

// readPosition is where one stream is read from.
type readPosition struct {
	// after is, for a group, the greatest ID if new entries are wanted, and otherwise a place in the history.
	after  stream.ID
	latest bool // "+"
	claims bool
}

func (p readPosition) isNew() bool { return p.after == stream.MaxID() }

// groupStreams finds XREADGROUP's keys, even if the group or the consumer is named STREAMS.
func groupStreams(args [][]byte) (first, last int) {
	const earliest = 4
	for i := 1; i < len(args); i++ {
		if is(args[i], "group") {
			i += 2
		} else if i >= earliest && is(args[i], "streams") {
			return i + 1, i + (len(args)-i-1)/2
		}
	}
	return 0, 0
}

// parse returns the arguments that give the positions.
func (r *streamRead) parse(c *Call) (positions [][]byte, err error) {
	r.limit = math.MaxInt64
	for i, used := 1, 0; i < len(c.Args); i += used {
		if rest := c.Args[i+1:]; len(rest) > 0 && is(c.Args[i], "streams") {
			return rest[len(rest)/2:], r.check(c, len(rest))
		}
		if used, err = r.parseOption(c, i); err != nil {
			return nil, err
		}
	}
	return nil, errSyntax
}

func (r *streamRead) check(c *Call, afterStreams int) error {
	switch forGroups := c.Name() == "xreadgroup"; {
	case afterStreams%2 != 0 && forGroups:
		return replyError("ERR Unbalanced 'xreadgroup' list of streams: for each stream key an ID or '>' must be specified.")
	case afterStreams%2 != 0:
		return replyError("ERR Unbalanced 'xread' list of streams: for each stream key an ID, '+', or '$' must be specified.")
	case forGroups && !r.grouped:
		return replyError("ERR Missing GROUP option for XREADGROUP")
	}
	return nil
}

func (r *streamRead) parseOption(c *Call, i int) (used int, err error) {
	var option string // one that only groups have
	switch word, more := c.Args[i], len(c.Args)-i-1; {
	case more > 0 && is(word, "count"):
		r.limit, err = c.Int(i + 1)
		r.limit = orUnlimited(r.limit)
		return 2, err
	case more > 0 && is(word, "block"):
		r.blocks = true
		r.timeout, err = c.timeoutMillis(i + 1)
		return 2, err
	case more > 1 && is(word, "group"):
		r.grouped, r.group, r.consumer, option, used = true, c.Args[i+1], c.Args[i+2], "GROUP", 3
	case is(word, "noack"):
		r.noAck, option, used = true, "NOACK", 1
	case more > 0 && is(word, "claim"):
		r.claims, option, used = true, "CLAIM", 2
		if r.minIdle, err = c.Int(i + 1); err != nil {
			err = replyError("ERR min-idle-time is not an integer or out of range")
		} else if r.minIdle < 0 {
			err = replyError("ERR min-idle-time must be a positive integer")
		}
	default:
		return 0, errSyntax
	}
	if c.Name() == "xread" {
		return 0, errorf("ERR The %s option is only supported by XREADGROUP. You called XREAD instead.", option)
	}
	return used, err
}

// timeoutMillis parses Args[i] as milliseconds to wait. 0 means for ever.
func (c *Call) timeoutMillis(i int) (time.Duration, error) {
	switch millis, err := c.Int(i); {
	case err != nil:
		return 0, replyError("ERR timeout is not an integer or out of range")
	case millis < 0:
		return 0, errTimeoutNegative
	case millis > math.MaxInt64-c.Tx.Now():
		return 0, errTimeoutTooLong
	default:
		return millisToWait(millis), nil
	}
}

func millisToWait(millis int64) time.Duration {
	return time.Duration(min(millis, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
}

func (r *streamRead) position(e *engine.Entry, arg []byte) (p readPosition, err error) {
	switch word := string(arg); {
	case word == ">" && r.grouped:
		p.after = stream.MaxID()
	case word == ">":
		err = replyError("ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.")
	case word != "$" && word != "+":
		p.after, err = parseID(arg)
	case r.grouped:
		err = errorf("ERR The %[1]s ID is meaningless in the context of XREADGROUP: you want to read the history of this "+
			"consumer by specifying a proper ID, or use the > ID to get new messages. "+
			"The %[1]s ID would just return an empty result set.", arg)
	case word == "+":
		p.latest = true
	case e.Exists():
		p.after = openStream(e).LastID
	}
	// In Redis, reading one stream's history turns CLAIM off for the later streams too.
	r.claims = r.claims && p.isNew()
	p.claims = r.claims
	return p, err
}

// open checks that a key can be read, and returns the group if there is to be one.
func (r *streamRead) open(e *engine.Entry) (g streamGroup, err error) {
	if err = e.Expect(keyspace.Stream); err != nil || !r.grouped {
		return g, err
	}
	g, ok := findGroup(e, r.group)
	if !ok {
		err = errNoGroup(e.Name(), r.group, " in XREADGROUP with GROUP option")
	}
	return g, err
}

// xread is also XREADGROUP.
func xread(c *Call) error {
	var r streamRead
	args, err := r.parse(c)
	if err != nil {
		return err
	}
	positions := make([]readPosition, 0, 4)
	for i := range c.Keys {
		e := c.Tx.Read(&c.Keys[i])
		g, err := r.open(e)
		if err != nil {
			return err
		}
		p, err := r.position(e, args[i])
		if err == nil && r.grouped && i > 0 {
			_, err = r.plan(c, g, p) // reading the first key is a change, after which it is too late
		}
		if err != nil {
			return err
		}
		positions = append(positions, p)
	}
	served, err := r.replyStreams(c, positions, func(int) bool { return true })
	switch {
	case err != nil || served:
		return err
	case r.blocks:
		return c.blockOnStreams(r, positions)
	}
	c.Reply.NullArray()
	return nil
}

// replyStreams reads the chosen keys, and replies if any has something to give.
func (r *streamRead) replyStreams(c *Call, positions []readPosition, chosen func(i int) bool) (bool, error) {
	start, count := c.Reply.Mark(), 0
	if len(positions) == 1 {
		replyStreamCount(c, 1)
	}
	for i, p := range positions {
		if !chosen(i) {
			continue
		}
		e, served := c.Tx.Read(&c.Keys[i]), false
		g, err := r.open(e)
		if err == nil && r.grouped {
			served, err = r.readGroup(c, g, p)
		} else if err == nil && e.Exists() {
			served, err = r.readPlain(c, e, p)
		}
		if err != nil {
			return false, err
		}
		if served {
			count++
		}
	}
	if count == 0 {
		c.Reply.Rewind(start)
	} else if len(positions) > 1 {
		c.Reply.InsertAt(start, func() { replyStreamCount(c, count) })
	}
	return count > 0, nil
}

// replyStreamCount starts a map, which RESP2 has here as an array of pairs.
func replyStreamCount(c *Call, n int) {
	if c.Reply.RESP3 {
		c.Reply.Map(n)
	} else {
		c.Reply.Array(n)
	}
}

func replyStreamName(c *Call, e *engine.Entry) {
	if !c.Reply.RESP3 {
		c.Reply.Array(2)
	}
	c.Reply.Bulk(e.Name())
}

// reader returns the entries that XREAD gives from a position.
func (p readPosition) reader(s stream.Stream) stream.Reader {
	if !p.latest {
		return s.After(p.after)
	}
	last := s.ReverseRange(stream.ID{}, stream.MaxID())
	last.Next()
	return s.Range(last.ID, stream.MaxID())
}

func (r *streamRead) readPlain(c *Call, e *engine.Entry, p readPosition) (bool, error) {
	entries := p.reader(openStream(e))
	if ahead := entries; !ahead.Next() {
		return false, nil
	}
	replyStreamName(c, e)
	return true, c.replyEntries(entries, r.limit)
}
