package command

import (
	"context"
	"math"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/replica"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	errInGroup          handler.Error = "ERR This server is a member of a group, which replicates by itself."
	errWaitOnReplica    handler.Error = "ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is configured to be writable (which is not the default) writes to replicas are just local and are not propagated."
	errWaitAOFOnReplica handler.Error = "ERR WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just local and are not propagated."
	errNowReplica       handler.Error = "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)"
)

func replicationCommands() []Command {
	const (
		admin   = spec.Admin | spec.NoScript
		syncs   = admin | spec.NoAsyncLoading | spec.NoMulti
		primary = "args=(host-port=(host port:int) | no-one=(NO ONE))"
	)
	return []Command{
		{Run: onServer(replicaOf), WholeKeyspace: true, Spec: spec.Spec{Name: "replicaof", Arity: 3, Flags: admin | spec.Stale | spec.NoAsyncLoading, Group: spec.Server, Since: "5.0.0",
			Syntax:  primary,
			Summary: "Keep a copy of another server's data in place of this one's, or stop doing so.", Complexity: "O(1)"}},
		{Run: onServer(replicaOf), WholeKeyspace: true, Spec: spec.Spec{Name: "slaveof", Arity: 3, Flags: admin | spec.Stale | spec.NoAsyncLoading, Group: spec.Server, Since: "1.0.0",
			DeprecatedSince: "5.0.0", ReplacedBy: "REPLICAOF",
			Syntax:  primary,
			Summary: "Keep a copy of another server's data in place of this one's, or stop doing so.", Complexity: "O(1)"}},
		{Run: onServer(failover), WholeKeyspace: true, Spec: spec.Spec{Name: "failover", Arity: -1, Flags: admin | spec.Stale, Group: spec.Server, Since: "6.2.0",
			Syntax:  "[TO target=(host port:int [FORCE])] [ABORT] [TIMEOUT milliseconds:int]",
			Summary: "Exchange roles with a replica, once it has every write.", Complexity: "O(1)"}},
		{Run: onServer(waitForReplicas), WholeKeyspace: true, Spec: spec.Spec{Name: "wait", Arity: 3, Flags: spec.Blocking, Group: spec.Generic, Since: "3.0.0",
			ACL: spec.CatConnection, Tips: "request_policy:all_shards response_policy:agg_min",
			Syntax:  "numreplicas:int timeout:int",
			Summary: "Wait until some replicas have the connection's writes.", Complexity: "O(1)"}},
		{Run: onServer(synchronise), Spec: spec.Spec{Name: "sync", Arity: 1, Flags: syncs, Group: spec.Server, Since: "1.0.0",
			Summary: "Get a snapshot, and then every write.", Complexity: "O(N) in the data"}},
		{Run: onServer(synchronise), Spec: spec.Spec{Name: "psync", Arity: -3, Flags: syncs, Group: spec.Server, Since: "2.8.0",
			Syntax:  "replicationid offset:int",
			Summary: "Get every write from an offset, or else a snapshot first.", Complexity: "O(N) in what is sent"}},
		{Run: onServer(replconf), Spec: spec.Spec{Name: "replconf", Arity: -1, Flags: admin | spec.Loading | spec.Stale | spec.AllowBusy, Group: spec.Server, Since: "3.0.0",
			System:  true,
			Summary: "Describe a replica to its primary.", Complexity: "O(1)"}},
	}
}

// isAddress reports whether text can stand for a host in INFO and the configuration file.
func isAddress(text []byte) bool {
	return len(text) > 0 && !slices.ContainsFunc(text, func(b byte) bool { return b <= ' ' || b > '~' || b == ',' })
}

// changeRole readies a call to change the server's role.
func (c *Call) changeRole() (*replica.Node, error) {
	if c.Instance().inGroup() {
		return nil, errInGroup
	}
	return c.Instance().replication, c.Tx.RunAlone()
}

func replicaOf(c *Call) error {
	if c.Routed() {
		return handler.Error("ERR REPLICAOF not allowed in cluster mode.")
	}
	node, err := c.changeRole()
	if err != nil {
		return err
	}
	if c.Client.feed.Load() != nil {
		return handler.Error("ERR Command is not valid when client is a replica.")
	}
	already := false
	switch port, ok := number.ParseInt(c.Args[2]); {
	case handler.Is(c.Args[1], "no") && handler.Is(c.Args[2], "one"):
		err = node.Lead(c.Tx)
	case !ok || port < 0 || port > math.MaxUint16:
		return handler.Error("ERR Invalid master port")
	case !isAddress(c.Args[1]):
		return handler.Error("ERR Invalid master host")
	default:
		already, err = node.Follow(c.Tx, replica.Address{Host: string(c.Args[1]), Port: int(port)})
		// The writes of the transaction that this is part of reach no stream now.
		if t := c.Client.transaction; err == nil && !already && t != nil && (c.Tx.Dirty() || t.flags&mayWrite != 0) {
			node.Diverge(c.Tx)
		}
	}
	if err != nil {
		return err
	}
	if already {
		c.Reply.Status("OK Already connected to specified master")
	} else {
		c.Reply.OK()
	}
	return nil
}

func failover(c *Call) error {
	if c.Routed() {
		return handler.Error("ERR FAILOVER not allowed in cluster mode. Use 'sorrel group handover' instead.")
	}
	node, err := c.changeRole()
	if err != nil {
		return err
	}
	var o replica.FailoverOptions
	if len(c.Args) == 2 && handler.Is(c.Args[1], "abort") {
		err = node.AbortFailover(c.Tx)
	} else if o, err = parseFailover(c); err == nil {
		err = node.Failover(o)
	}
	if err == nil {
		c.Reply.OK()
	}
	return err
}

func parseFailover(c *Call) (o replica.FailoverOptions, _ error) {
	for i := 1; i < len(c.Args); i++ {
		switch option, left := c.Args[i], len(c.Args)-1-i; {
		case handler.Is(option, "timeout") && left >= 1 && o.Timeout == 0:
			millis, err := c.Int(i + 1)
			if err != nil {
				return o, err
			} else if millis <= 0 {
				return o, handler.Error("ERR FAILOVER timeout must be greater than 0")
			}
			o.Timeout, i = handler.MillisToWait(millis), i+1
		case handler.Is(option, "to") && left >= 2 && o.To == nil:
			port, err := c.Int(i + 2)
			if err != nil {
				return o, err
			}
			o.To, i = &replica.Address{Host: string(c.Args[i+1]), Port: int(port)}, i+2
		case handler.Is(option, "force") && !o.Force:
			o.Force = true
		default:
			return o, handler.ErrSyntax
		}
	}
	return o, nil
}

// lastOffset returns where the stream has the client's last write.
func (c *Client) lastOffset() int64 {
	c.streamed = c.instance.replication.Clamp(c.streamed)
	return c.streamed
}

func waitForReplicas(c *Call) error {
	if c.Instance().Following() {
		return errWaitOnReplica
	}
	wanted, err := c.Int(1)
	if err != nil {
		return err
	}
	timeout, err := c.TimeoutMillis(2)
	if err != nil {
		return err
	}
	node, offset, assured := c.Instance().replication, c.Client.lastOffset(), c.Instance().topology.Assured()
	reached := func() int64 { return assured + node.Reached(offset, false) }
	answer := func(reply *resp.Writer) { reply.Int(reached()) }
	if c.Nested() || reached() >= wanted {
		answer(c.Reply)
		return nil
	}
	return c.blockUntil(timeout, answer, func(ctx context.Context) bool { return node.AwaitReached(ctx, wanted-assured, offset, false) })
}

// relay passes on to the replicas a request that changes no data.
func (c *Call) relay() {
	if c.Nested() {
		c.Tx.Relay(c.Args)
	} else if node := c.Instance().replication; node.Tapped() {
		c.Client.streamed = max(c.Client.streamed, node.Relay(c.Args, c.Client.Awaits))
	}
}
