package streamcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

// What XDELEX and XACKDEL say of each ID.
const (
	idNotFound   = -1
	idDeleted    = 1
	idReferenced = 2
)

func xdel(c *handler.Call) error {
	e, err := c.Write(0, keyspace.Stream)
	if err != nil || !e.Exists() {
		c.Reply.Count(0)
		return err
	}
	ids, err := new(idList).parse(c.Args[2:])
	if err != nil {
		return err
	}
	s := openStream(e)
	before := s.Len()
	for _, id := range ids {
		s.Delete(id)
	}
	if c.Reply.Count(before - s.Len()); s.Len() < before {
		e.Changed("xdel")
	}
	return nil
}

// parseDeletion reads "[KEEPREF | DELREF | ACKED] IDS numids id...", in any order.
func parseDeletion(args [][]byte) (policy stream.Policy, ids [][]byte, err error) {
	for hasPolicy := false; len(args) > 0; {
		if p, ok := parsePolicy(args[0]); ok && !hasPolicy {
			policy, hasPolicy, args = p, true, args[1:]
			continue
		}
		if len(args) < 2 || !handler.Is(args[0], "ids") {
			return 0, nil, handler.ErrSyntax
		}
		n, err := handler.AtLeast(1, args[1], "ERR Number of IDs must be a positive integer")
		if err != nil {
			return 0, nil, err
		}
		if args = args[2:]; n > int64(len(args)) {
			return 0, nil, handler.Error("ERR The `numids` parameter must match the number of arguments")
		}
		ids, args = args[:n], args[n:]
	}
	return policy, ids, nil
}

func xdelex(c *handler.Call) error {
	return deleteEntries(c, c.Tx.Write(&c.Keys[0]), false, c.Args[2:])
}

func xackdel(c *handler.Call) error { return deleteEntries(c, c.Tx.Read(&c.Keys[0]), true, c.Args[3:]) }

// deleteEntries is XDELEX. If it acknowledges, it deletes only what was pending in the group that Args[2] names.
func deleteEntries(c *handler.Call, e *engine.Entry, acknowledges bool, options [][]byte) error {
	if err := e.Expect(keyspace.Stream); err != nil {
		return err
	}
	policy, args, err := parseDeletion(options)
	if err != nil {
		return err
	}
	c.Reply.Array(len(args))
	g, hasGroup := findGroup(e, c.Args[2])
	if !e.Exists() || acknowledges && !hasGroup {
		for range args {
			c.Reply.Int(idNotFound)
		}
		return nil
	}
	s := openStream(e)
	ids, err := new(idList).parse(args)
	if err == nil && policy != stream.KeepReferences {
		err = c.Tx.Afford(len(ids) * s.GroupCount())
	}
	if err != nil {
		return err
	}
	before, changedGroups := s.Len(), false
	for _, id := range ids {
		if acknowledges && !g.Acknowledge(id) {
			c.Reply.Int(idNotFound)
			continue
		}
		dropped := policy == stream.DeleteReferences && s.DropReferences(id)
		switch changedGroups = changedGroups || acknowledges || dropped; {
		case policy == stream.OnlyAcknowledged && s.IsReferenced(id):
			c.Reply.Int(idReferenced)
		case s.Delete(id) || acknowledges:
			c.Reply.Int(idDeleted)
		default:
			c.Reply.Int(idNotFound)
		}
	}
	if s.Len() < before {
		e.Changed("xdel")
	} else if changedGroups {
		e.ChangedAside("")
	}
	return nil
}
