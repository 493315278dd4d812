package streamcmd

import (
	"math"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

const (
	defaultAutoclaimCount = 100
	maxAutoclaimCount     = math.MaxInt64 / 16
	// autoclaimAttempts is how many pending entries XAUTOCLAIM looks at for each that it may claim.
	autoclaimAttempts = 10
)

// claim is the options of XCLAIM or XAUTOCLAIM.
type claim struct {
	minIdle     int64
	deliveredAt int64
	deliveries  int64 // negative to count on
	force       bool
	justIDs     bool
	lastID      stream.ID
}

func claimArgument(arg []byte, what, command string) (int64, error) {
	n, ok := number.ParseInt(arg)
	if !ok {
		return 0, handler.Errorf("ERR Invalid %s argument for %s", what, command)
	}
	return n, nil
}

func (o *claim) parse(c *handler.Call, args [][]byte) (err error) {
	now := c.Tx.Now()
	o.deliveredAt, o.deliveries = now, -1
	var used int
	for ; len(args) > 0 && err == nil; args = args[used:] {
		switch used = min(len(args), 2); {
		case handler.Is(args[0], "force"):
			o.force, used = true, 1
		case handler.Is(args[0], "justid"):
			o.justIDs, used = true, 1
		case used == 2 && handler.Is(args[0], "idle"):
			o.deliveredAt, err = claimArgument(args[1], "IDLE option", "XCLAIM")
			o.deliveredAt = now - o.deliveredAt
		case used == 2 && handler.Is(args[0], "time"):
			o.deliveredAt, err = claimArgument(args[1], "TIME option", "XCLAIM")
		case used == 2 && handler.Is(args[0], "retrycount"):
			o.deliveries, err = claimArgument(args[1], "RETRYCOUNT option", "XCLAIM")
		case used == 2 && handler.Is(args[0], "lastid"):
			o.lastID, err = parseID(args[1])
		default:
			err = handler.Errorf("ERR Unrecognized XCLAIM option '%s'", handler.UntilZero(args[0]))
		}
	}
	if o.deliveredAt < 0 || o.deliveredAt > now && !c.Tx.Replaying() {
		o.deliveredAt = now
	}
	return err
}

func (o *claim) isDue(c *handler.Call, p *stream.Pending) bool {
	return p.Released() || idleMillis(c, p.DeliveredAt) >= o.minIdle
}

// take gives the consumer a pending entry that exists, and replies with it.
func (o *claim) take(m *member, p *stream.Pending, entry *stream.Entry) {
	deliveries := p.Deliveries
	if o.deliveries >= 0 {
		deliveries = o.deliveries
	} else if !o.justIDs {
		deliveries = oneMore(deliveries)
	}
	m.assign(entry.ID, o.deliveredAt, deliveries)
	if m.markActive(); o.justIDs {
		replyID(m.call.Reply, entry.ID)
	} else {
		replyEntry(m.call.Reply, entry, 0)
	}
}

// dropDeleted takes the ID of an entry that is gone out of the pending list, if it is there.
func (m *member) dropDeleted(id stream.ID) {
	if m.Acknowledge(id) {
		m.entry.ChangedAside("")
		withID(m.effect(m.call.Tx.Effect("XACK")), id)
	}
}

func xclaim(c *handler.Call) error {
	g, err := namedGroup(c, c.Tx.Read(&c.Keys[0]))
	if err != nil {
		return err
	}
	var o claim
	if o.minIdle, err = claimArgument(c.Args[4], "min-idle-time", "XCLAIM"); err != nil {
		return err
	}
	ids, _ := new(idList).parse(c.Args[5:])
	if err := o.parse(c, c.Args[5+len(ids):]); err != nil {
		return err
	}
	for _, id := range ids {
		if _, err := affordPending(c, g, id); err != nil {
			return err
		}
	}
	m, start, count := join(c, g, c.Args[3]), c.Reply.Mark(), 0
	if g.LastID.Less(o.lastID) {
		g.LastID = o.lastID
		g.entry.ChangedAside("")
		g.stateProgress(c, "SETID")
	}
	for _, id := range ids {
		entry, exists := g.stream.Get(id)
		switch p, isPending := g.Pending(id); {
		case !exists:
			m.dropDeleted(id)
		case isPending && o.isDue(c, &p) || !isPending && o.force:
			if !isPending {
				p.Deliveries = 1
			}
			o.take(&m, &p, &entry.Entry)
			count++
		}
	}
	if c.Reply.InsertAt(start, func() { c.Reply.Array(count) }); count > 0 {
		g.entry.Wake() // an earlier delivery time can end a wait to claim
	}
	return nil
}

func (o *claim) parseAuto(c *handler.Call) (start stream.ID, limit int64, err error) {
	o.deliveredAt, o.deliveries, limit = c.Tx.Now(), -1, defaultAutoclaimCount
	if o.minIdle, err = claimArgument(c.Args[4], "min-idle-time", "XAUTOCLAIM"); err == nil {
		start, err = parseFirstID(c.Args[5])
	}
	for i := 6; i < len(c.Args) && err == nil; i++ {
		switch {
		case handler.Is(c.Args[i], "justid"):
			o.justIDs = true
		case i+1 < len(c.Args) && handler.Is(c.Args[i], "count"):
			i++
			if limit, _ = c.Int(i); limit < 1 || limit > maxAutoclaimCount {
				err = handler.Error("ERR COUNT must be > 0")
			}
		default:
			err = handler.ErrSyntax
		}
	}
	return start, limit, err
}

// scan finds what XAUTOCLAIM acts on, announces the work, and returns the cursor to go on from.
func (o *claim) scan(c *handler.Call, g streamGroup, start stream.ID, limit int64) (due, gone []stream.ID, next stream.ID, err error) {
	attempts := limit * autoclaimAttempts
	for p := range g.PendingFrom(start) {
		if attempts--; attempts < 0 || int64(len(due)+len(gone)) == limit {
			return due, gone, p.ID, nil
		}
		switch exists, err := affordPending(c, g, p.ID); {
		case err != nil:
			return nil, nil, next, err
		case !exists:
			gone = append(gone, p.ID)
		case o.isDue(c, &p):
			due = append(due, p.ID)
		}
	}
	return due, gone, next, nil
}

func xautoclaim(c *handler.Call) error {
	var o claim
	e := c.Tx.Read(&c.Keys[0]) // a miss counts even if the options are wrong
	start, limit, err := o.parseAuto(c)
	if err != nil {
		return err
	}
	g, err := namedGroup(c, e)
	if err != nil {
		return err
	}
	due, gone, next, err := o.scan(c, g, start, limit)
	if err != nil {
		return err
	}
	m := join(c, g, c.Args[3])
	c.Reply.Array(3)
	replyID(c.Reply, next)
	c.Reply.Array(len(due))
	for _, id := range due {
		entry, _ := g.stream.Get(id)
		p, _ := g.Pending(id)
		o.take(&m, &p, &entry.Entry)
	}
	c.Reply.Array(len(gone))
	for _, id := range gone {
		m.dropDeleted(id)
		replyID(c.Reply, id)
	}
	return nil
}
