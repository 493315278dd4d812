package command

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/command/clusterview"
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	errLoading        handler.Error = "LOADING Redis is loading the dataset in memory" // clients look for these words
	errNoShutdown     handler.Error = "ERR No shutdown in progress."
	errShutdownFailed handler.Error = "ERR Errors trying to SHUTDOWN. Check logs."
	errNotZeroOrOne   handler.Error = "ERR value is out of range, value must between 0 and 1"
	errNoJournal      handler.Error = "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled."
)

func persistenceCommands() []Command {
	const saves = spec.Admin | spec.NoScript | spec.NoAsyncLoading
	return []Command{
		{Run: onServer(save), Spec: spec.Spec{Name: "save", Arity: 1, Flags: saves | spec.NoMulti, Group: spec.Server, Since: "1.0.0",
			Summary: "Take a snapshot, and reply when it is on the disk. Other clients go on.", Complexity: "O(N) in the data"}},
		{Run: onServer(bgsave), Spec: spec.Spec{Name: "bgsave", Arity: -1, Flags: saves, Group: spec.Server, Since: "1.0.0",
			Syntax:  "[SCHEDULE@3.2.2]",
			Summary: "Take a snapshot in the background.", Complexity: "O(1)"}},
		{Run: onServer(bgrewriteaof), Spec: spec.Spec{Name: "bgrewriteaof", Arity: 1, Flags: saves, Group: spec.Server, Since: "1.0.0",
			Summary: "Compact the journal, by taking a snapshot in the background.", Complexity: "O(1)"}},
		{Run: onServer(lastsave), Spec: spec.Spec{Name: "lastsave", Arity: 1, Flags: spec.Loading | spec.Stale | spec.Fast, Group: spec.Server, Since: "1.0.0",
			ACL: spec.CatAdmin | spec.CatDangerous, Tips: "nondeterministic_output",
			Summary: "Get the Unix time of the last snapshot, or else of the start.", Complexity: "O(1)"}},
		{Run: onServer(waitaof), WholeKeyspace: true, Spec: spec.Spec{Name: "waitaof", Arity: 4, Flags: spec.Blocking, Group: spec.Generic, Since: "7.2.0",
			ACL: spec.CatConnection, Tips: "request_policy:all_shards response_policy:agg_min",
			Syntax:  "numlocal:int numreplicas:int timeout:int",
			Summary: "Have the connection's writes synced to the disk, and wait for that.", Complexity: "O(1)"}},
	}
}

// storeHost is the server as its persistence sees it.
type storeHost struct {
	Host
	instance *Instance
}

func (h storeHost) NewReplayer() persist.Replayer { return h.instance.NewReplayer() }
func (h storeHost) Discarding()                   { h.instance.replication.Discard() }
func (h storeHost) ImportState() string           { return h.instance.ImportState() }
func (h storeHost) Libraries() []string           { return h.instance.Libraries() }

func (h storeHost) NoteLatency(event string, took time.Duration) { h.instance.NoteLatency(event, took) }

func (h storeHost) SetLoading(on bool) { h.instance.SetLoading(on) }

func save(c *Call) error { return c.replyOKAfter(c.Instance().keeper.Save) }

func bgsave(c *Call) (err error) {
	schedule := len(c.Args) == 2 && handler.Is(c.Args[1], "schedule")
	if len(c.Args) > 1 && !schedule {
		return handler.ErrSyntax
	}
	store, waits := c.Instance().keeper, false
	if !c.backFromErrand() {
		if waits, err = store.AskSave(schedule || c.Nested()); err != nil {
			return err
		}
	}
	if waits || c.Nested() {
		c.Reply.Status("Background saving scheduled")
		return nil
	}
	// What the client writes next must not be in the snapshot.
	if err := c.errand(store.AwaitInstant); err != nil {
		return err
	}
	c.Reply.Status("Background saving started")
	return nil
}

func bgrewriteaof(c *Call) error {
	switch waits, err := c.Instance().keeper.AskRewrite(); {
	case err != nil:
		return err
	case waits || c.Nested():
		c.Reply.Status("Background append only file rewriting scheduled")
	default:
		c.Reply.Status("Background append only file rewriting started")
	}
	return nil
}

func lastsave(c *Call) error {
	c.Reply.Int(c.Instance().keeper.LastSave().Unix())
	return nil
}

func waitaof(c *Call) error {
	local, err := c.Int(1)
	if err != nil {
		return err
	} else if local != 0 && local != 1 {
		return errNotZeroOrOne
	}
	replicas, ok := number.ParseInt(c.Args[2])
	if !ok || replicas < 0 {
		return handler.ErrNotPositive
	}
	timeout, err := c.TimeoutMillis(3)
	if err != nil {
		return err
	}
	store, position, journalled := c.Instance().keeper, c.Client.Awaits, c.Config().AppendOnly
	if c.Instance().Following() {
		return errWaitAOFOnReplica
	} else if local == 1 && !journalled {
		return errNoJournal
	}
	unsaved := c.Tx.Dirty() // the transaction that this is part of is not yet in the journal
	durable := func() bool { return journalled && !unsaved && store.Durable(position) }
	node, offset, assured := c.Instance().replication, c.Client.lastOffset(), c.Instance().topology.Assured()
	answer := func(reply *resp.Writer) {
		reply.Array(2)
		reply.Flag(durable())
		reply.Int(assured + node.Reached(offset, true))
	}
	if c.Nested() || assured+node.Reached(offset, true) >= replicas && (local == 0 || durable()) {
		answer(c.Reply)
		return nil
	}
	return c.blockUntil(timeout, answer, func(ctx context.Context) bool {
		return (local == 0 || store.AwaitDurable(ctx, position) == nil) && node.AwaitReached(ctx, replicas-assured, offset, true)
	})
}

// ParseStopOptions reads SHUTDOWN's words, as the shutdown-on settings have them too.
func ParseStopOptions(words []string) persist.StopOptions {
	has := func(word string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return handler.Is([]byte(w), word) })
	}
	return persist.StopOptions{Save: has("save"), NoSave: has("nosave"), Force: has("force")}
}

// Start begins to load the data, and to follow the primary that the settings name.
func (in *Instance) Start() error {
	if _, _, named := in.config.Current().Primary(); named && in.inGroup() {
		return errors.New("a member of a group cannot have replicaof")
	} else if named && in.cluster != nil {
		return errors.New("replicaof cannot be used with cluster-enabled")
	}
	if err := in.keeper.Start(); err != nil {
		return err
	}
	if in.cluster != nil && in.cluster.lone {
		in.SetLayout(clusterview.Lone(in.store.KeepNodeID(in.Layout().Self)))
	}
	in.replication.Start()
	return nil
}

// PrepareStop readies the server to be closed. Unless now is set, its replicas are first given time to catch up.
// After an error it should go on.
func (in *Instance) PrepareStop(options persist.StopOptions, now bool) (err error) {
	if !now {
		resume, finished := in.replication.Drain()
		defer func() {
			if err != nil {
				resume()
			}
		}()
		if !finished {
			return errors.New("SHUTDOWN ABORT was sent")
		}
	}
	return in.keeper.PrepareStop(options)
}

func shutdown(c *Call) error {
	var abort, now bool
	for _, arg := range c.Args[1:] {
		switch {
		case handler.Is(arg, "abort"):
			abort = true
		case handler.Is(arg, "now"):
			now = true
		case !handler.Is(arg, "save") && !handler.Is(arg, "nosave") && !handler.Is(arg, "force"):
			return handler.ErrSyntax
		}
	}
	options, in := ParseStopOptions(argStrings(c.Args[1:])), c.Instance()
	switch busy := in.busyScript.Load(); {
	case options.Save && options.NoSave, abort && (now || options != persist.StopOptions{}):
		return handler.ErrSyntax
	case abort && in.replication.AbortDrain():
		c.Reply.OK()
		return nil
	case abort:
		return errNoShutdown
	case options.NoSave:
		in.CutOffScripts()
	case busy != nil:
		return busy.refusal()
	}
	return c.errand(func() error {
		if err := in.PrepareStop(options, now); err != nil {
			in.logger.Error("Not shutting down, since data would be lost. SHUTDOWN NOSAVE or FORCE stops anyway", "error", err)
			return errShutdownFailed
		}
		in.host.RequestShutdown()
		return ErrHangUp
	})
}
