package streamcmd

import (
	"math"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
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
		if handler.Is(args[i], "group") {
			i += 2
		} else if i >= earliest && handler.Is(args[i], "streams") {
			return i + 1, i + (len(args)-i-1)/2
		}
	}
	return 0, 0
}

// parse returns the arguments that give the positions.
func (r *streamRead) parse(c *handler.Call) (positions [][]byte, err error) {
	r.limit = math.MaxInt64
	var used int
	for i := 1; i < len(c.Args); i += used {
		if rest := c.Args[i+1:]; len(rest) > 0 && handler.Is(c.Args[i], "streams") {
			return rest[len(rest)/2:], r.check(c, len(rest))
		}
		if used, err = r.parseOption(c, i); err != nil {
			return nil, err
		}
	}
	return nil, handler.ErrSyntax
}

func (r *streamRead) check(c *handler.Call, afterStreams int) error {
	switch forGroups := c.Name() == "xreadgroup"; {
	case afterStreams%2 != 0 && forGroups:
		return handler.Error("ERR Unbalanced 'xreadgroup' list of streams: for each stream key an ID or '>' must be specified.")
	case afterStreams%2 != 0:
		return handler.Error("ERR Unbalanced 'xread' list of streams: for each stream key an ID, '+', or '$' must be specified.")
	case forGroups && !r.grouped:
		return handler.Error("ERR Missing GROUP option for XREADGROUP")
	}
	return nil
}

func (r *streamRead) parseOption(c *handler.Call, i int) (used int, err error) {
	var option string // one that only groups have
	switch word, more := c.Args[i], len(c.Args)-i-1; {
	case more > 0 && handler.Is(word, "count"):
		r.limit, err = c.Int(i + 1)
		r.limit = orUnlimited(r.limit)
		return 2, err
	case more > 0 && handler.Is(word, "block"):
		r.blocks = true
		r.timeout, err = c.TimeoutMillis(i + 1)
		return 2, err
	case more > 1 && handler.Is(word, "group"):
		r.grouped, r.group, r.consumer, option, used = true, c.Args[i+1], c.Args[i+2], "GROUP", 3
	case handler.Is(word, "noack"):
		r.noAck, option, used = true, "NOACK", 1
	case more > 0 && handler.Is(word, "claim"):
		r.claims, option, used = true, "CLAIM", 2
		if r.minIdle, err = c.Int(i + 1); err != nil {
			err = handler.Error("ERR min-idle-time is not an integer or out of range")
		} else if r.minIdle < 0 {
			err = handler.Error("ERR min-idle-time must be a positive integer")
		}
	default:
		return 0, handler.ErrSyntax
	}
	if c.Name() == "xread" {
		return 0, handler.Errorf("ERR The %s option is only supported by XREADGROUP. You called XREAD instead.", option)
	}
	return used, err
}

func (r *streamRead) position(e *engine.Entry, arg []byte) (p readPosition, err error) {
	switch word := string(arg); {
	case word == ">" && r.grouped:
		p.after = stream.MaxID()
	case word == ">":
		err = handler.Error("ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.")
	case word != "$" && word != "+":
		p.after, err = parseID(arg)
	case r.grouped:
		err = handler.Errorf("ERR The %[1]s ID is meaningless in the context of XREADGROUP: you want to read the history of this "+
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
