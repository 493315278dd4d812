package command

import (
	"math"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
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
	var used int
	for i := 1; i < len(c.Args); i += used {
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
