package streamcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

const errGroupNeedsKey handler.Error = "ERR The XGROUP subcommand requires the key to exist. " +
	"Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically."

// groupOptions is what follows the ID in XGROUP's CREATE and SETID.
type groupOptions struct {
	entriesRead int64
	makeStream  bool
}

func parseGroupOptions(c *handler.Call, creates bool) (o groupOptions, err error) {
	o.entriesRead = stream.UnknownCount
	for i := 5; i < len(c.Args) && err == nil; i++ {
		switch {
		case creates && handler.Is(c.Args[i], "mkstream"):
			o.makeStream = true
		case i+1 < len(c.Args) && handler.Is(c.Args[i], "entriesread"):
			i++
			if o.entriesRead, err = c.Int(i); o.entriesRead < stream.UnknownCount && !c.Tx.Replaying() {
				err = handler.Error("ERR value for ENTRIESREAD must be positive or -1")
			}
		default:
			err = c.ErrSubcommandUse()
		}
	}
	return o, err
}

// progress returns where Args[4] puts a group, in a key that holds a stream or nothing.
func (o groupOptions) progress(c *handler.Call, e *engine.Entry, parse func([]byte) (stream.ID, error)) (p stream.Progress, err error) {
	var state stream.State
	if e.Exists() {
		state = openStream(e).State
	}
	// The effect of a delivery is a SETID, whose count is to be taken as it is.
	exact := c.Tx.Replaying() && c.Name() == "xgroup|setid"
	if p = (stream.Progress{LastID: state.LastID, EntriesRead: o.entriesRead}); state.EntriesAdded >= 0 && !exact {
		p.EntriesRead = min(p.EntriesRead, state.EntriesAdded)
	}
	if string(c.Args[4]) != "$" {
		p.LastID, err = parse(c.Args[4])
	}
	return p, err
}

func xgroupCreate(c *handler.Call) error {
	const mostArgs = 8
	o, err := parseGroupOptions(c, true)
	if err != nil {
		return err
	}
	e, err := c.Write(0, keyspace.Stream)
	switch {
	case err != nil:
		return err
	case !e.Exists() && !o.makeStream:
		return errGroupNeedsKey
	case len(c.Args) > mostArgs:
		return c.ErrSubcommandUse()
	}
	progress, err := o.progress(c, e, parseID)
	if err != nil {
		return err
	}
	if _, exists := findGroup(e, c.Args[3]); exists {
		return handler.Error("BUSYGROUP Consumer Group name already exists")
	}
	changed := e.ChangedAside
	if !e.Exists() {
		createStream(c, e)
		changed = e.Changed
	}
	g := streamGroup{Group: openStream(e).AddGroup(c.Args[3], progress), entry: e}
	changed("xgroup-create")
	g.stateProgress(c, "CREATE").Word("MKSTREAM")
	c.Reply.OK()
	return nil
}

// managedGroup returns the group that an XGROUP subcommand names.
func managedGroup(c *handler.Call) (streamGroup, error) {
	e, err := c.Write(0, keyspace.Stream)
	if err != nil {
		return streamGroup{}, err
	}
	g, ok := findGroup(e, c.Args[3])
	if !e.Exists() {
		err = errGroupNeedsKey
	} else if !ok {
		err = errNoSuchGroup(c.Args[2], c.Args[3])
	}
	return g, err
}

func xgroupSetID(c *handler.Call) error {
	const mostArgs = 7
	o, err := parseGroupOptions(c, false)
	if err != nil {
		return err
	}
	g, err := managedGroup(c)
	if err != nil {
		return err
	}
	if len(c.Args) > mostArgs {
		return c.ErrSubcommandUse()
	}
	progress, err := o.progress(c, g.entry, func(arg []byte) (stream.ID, error) { return parseIDOrExtreme(0, arg) })
	if err == nil {
		err = g.entry.AffordServing(g.entry)
	}
	if err != nil {
		return err
	}
	g.Progress = progress
	g.entry.ChangedAside("xgroup-setid")
	g.entry.Wake()
	g.stateProgress(c, "SETID")
	c.Reply.OK()
	return nil
}

func xgroupDestroy(c *handler.Call) error {
	e, err := c.Write(0, keyspace.Stream)
	if err != nil {
		return err
	}
	if !e.Exists() {
		return errGroupNeedsKey
	}
	g, ok := findGroup(e, c.Args[3])
	if ok {
		const pendingPerBlock = 8 // or more
		if err := c.Tx.Afford(g.ConsumerCount() + g.PendingCount()/pendingPerBlock); err != nil {
			return err
		}
		g.Destroy()
		e.ChangedAside("xgroup-destroy")
		e.Wake()
	}
	c.Reply.Flag(ok)
	return nil
}

func xgroupCreateConsumer(c *handler.Call) error {
	g, err := managedGroup(c)
	if err != nil {
		return err
	}
	_, exists := g.Consumer(c.Args[4])
	if c.Reply.Flag(!exists); !exists {
		join(c, g, c.Args[4])
	}
	return nil
}

func xgroupDelConsumer(c *handler.Call) error {
	g, err := managedGroup(c)
	if err != nil {
		return err
	}
	consumer, exists := g.Consumer(c.Args[4])
	if !exists {
		c.Reply.Count(0)
		return nil
	}
	if err := c.Tx.Afford(2 * consumer.PendingCount()); err != nil {
		return err
	}
	c.Reply.Count(consumer.PendingCount())
	g.RemoveConsumer(consumer)
	g.entry.ChangedAside("xgroup-delconsumer")
	return nil
}
