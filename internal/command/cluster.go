package command

import (
	"strings"

	"github.com/sorreldb/sorrel/internal/command/clusterview"
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
)

const errNoCluster handler.Error = "ERR This instance has cluster support disabled"

const (
	changesCluster = spec.Admin | spec.Stale | spec.NoAsyncLoading
	reportsCluster = spec.Loading | spec.Stale
)

func clusterCommands() []Command {
	return append(inCluster([]Command{
		{Run: onServer(asking), Spec: spec.Spec{Name: "asking", Arity: 1, Flags: spec.Fast, Since: "3.0.0", ACL: spec.CatConnection,
			Summary: "Do nothing: slots move whole, so no client is sent ASK.", Complexity: "O(1)"}},
		{Run: onServer(chooseCopies), Spec: spec.Spec{Name: "readonly", Arity: 1, Flags: reportsCluster | spec.Fast, Since: "3.0.0", ACL: spec.CatConnection,
			Summary: "Let a follower answer the connection's reads.", Complexity: "O(1)"}},
		{Run: onServer(chooseCopies), Spec: spec.Spec{Name: "readwrite", Arity: 1, Flags: reportsCluster | spec.Fast, Since: "3.0.0", ACL: spec.CatConnection,
			Summary: "Have a follower redirect the connection's reads again.", Complexity: "O(1)"}},
	}), Command{Subcommands: inCluster(append(clusterQueries(), gossipCommands()...)),
		Spec: spec.Spec{Name: "cluster", Arity: -2, Group: spec.Cluster, Since: "3.0.0", Summary: "Inspect a cluster."},
	}, Command{Run: onServer(trimSlots), WholeKeyspace: true,
		Spec: spec.Spec{Name: "trimslots", Arity: -5, Flags: spec.Write, Group: spec.Server, Since: "8.4.0", ACL: spec.CatKeyspace | spec.CatDangerous,
			Syntax:  "RANGES ranges=(numranges:int slots=(startslot:int endslot:int)...)",
			Summary: "Remove the keys of slots that are not served here.", Complexity: "O(N) in the slots; memory is freed in the background"},
	})
}

func clusterQueries() []Command {
	return []Command{
		{Run: onServer(countKeysInSlot), WholeKeyspace: true, Spec: spec.Spec{Name: "cluster|countkeysinslot", Arity: 3, Flags: spec.Stale, Since: "3.0.0", Syntax: "slot:int",
			Summary: "Count the keys in a slot.", Complexity: "O(1)"}},
		{Run: onServer(getKeysInSlot), WholeKeyspace: true, Spec: spec.Spec{Name: "cluster|getkeysinslot", Arity: 4, Flags: spec.Stale, Since: "3.0.0", Tips: "nondeterministic_output", Syntax: "slot:int count:int",
			Summary: "List some of the keys in a slot.", Complexity: "O(N) in the keys returned"}},
		{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "cluster|help", Arity: 2, Flags: reportsCluster, Since: "5.0.0",
			Summary: "List the subcommands of CLUSTER.", Complexity: "O(1)"}},
		{Run: onServer(clusterInfo), Spec: spec.Spec{Name: "cluster|info", Arity: 2, Flags: reportsCluster, Since: "3.0.0", Tips: "nondeterministic_output",
			Summary: "Describe the state of the cluster.", Complexity: "O(N) in the groups"}},
		{Run: onServer(clusterKeySlot), Spec: spec.Spec{Name: "cluster|keyslot", Arity: 3, Flags: reportsCluster, Since: "3.0.0", Syntax: "key:string",
			Summary: "Get a key's slot.", Complexity: "O(N) in the key's length"}},
		{Run: onServer(clusterMyID), Spec: spec.Spec{Name: "cluster|myid", Arity: 2, Flags: reportsCluster, Since: "3.0.0",
			Summary: "Get this node's ID.", Complexity: "O(1)"}},
		{Run: onServer(clusterMyShardID), Spec: spec.Spec{Name: "cluster|myshardid", Arity: 2, Flags: reportsCluster, Since: "7.2.0", Tips: "nondeterministic_output",
			Summary: "Get the ID of this node's group.", Complexity: "O(1)"}},
		{Run: describeCluster(clusterview.Viewer.WriteNodes), Spec: spec.Spec{Name: "cluster|nodes", Arity: 2, Flags: reportsCluster, Since: "3.0.0", Tips: "nondeterministic_output",
			Summary: "Describe every node, a line each.", Complexity: "O(N) in the nodes"}},
		{Run: onServer(clusterReplicas), Spec: spec.Spec{Name: "cluster|replicas", Arity: 3, Flags: spec.Admin | reportsCluster, Since: "5.0.0", Tips: "nondeterministic_output", Syntax: "node-id",
			Summary: "Describe the followers of a leader.", Complexity: "O(N) in the nodes"}},
		{Run: describeCluster(clusterview.Viewer.WriteShards), Spec: spec.Spec{Name: "cluster|shards", Arity: 2, Flags: reportsCluster, Since: "7.0.0", Tips: "nondeterministic_output",
			Summary: "List the groups, with their slots and nodes.", Complexity: "O(N) in the nodes"}},
		{Run: onServer(clusterReplicas), Spec: spec.Spec{Name: "cluster|slaves", Arity: 3, Flags: spec.Admin | reportsCluster, Since: "3.0.0",
			Tips: "nondeterministic_output", DeprecatedSince: "5.0.0", ReplacedBy: "CLUSTER REPLICAS", Syntax: "node-id",
			Summary: "Describe the followers of a leader.", Complexity: "O(N) in the nodes"}},
		{Run: onServer(clusterSlotStats), WholeKeyspace: true, Spec: spec.Spec{Name: "cluster|slot-stats", Arity: -4, Flags: reportsCluster, Since: "8.2.0",
			Tips: "nondeterministic_output request_policy:all_shards", Syntax: "filter=(SLOTSRANGE slotsrange=(start-slot:int end-slot:int) | ORDERBY orderby=(metric [LIMIT limit:int] [order=(ASC | DESC)]))",
			Summary: "Count the keys in each of the slots that are served here.", Complexity: "O(N) in the slots"}},
		{Run: describeCluster(clusterview.Viewer.WriteSlots), Spec: spec.Spec{Name: "cluster|slots", Arity: 2, Flags: reportsCluster, Since: "3.0.0",
			Tips: "nondeterministic_output", DeprecatedSince: "7.0.0", ReplacedBy: "CLUSTER SHARDS",
			Summary: "List the ranges of slots, with the nodes that serve each.", Complexity: "O(N) in the ranges"}},
	}
}

// gossipCommands manage Redis's kind of cluster. They are declared because ACL rules name them.
func gossipCommands() []Command {
	return []Command{
		replacedBy("cluster create", spec.Spec{Name: "cluster|addslots", Arity: -3, Flags: changesCluster, Since: "3.0.0", Syntax: "slot:int..."}),
		replacedBy("cluster create", spec.Spec{Name: "cluster|addslotsrange", Arity: -4, Flags: changesCluster, Since: "7.0.0", Syntax: "range=(start-slot:int end-slot:int)..."}),
		replacedBy("cluster status", spec.Spec{Name: "cluster|bumpepoch", Arity: 2, Flags: changesCluster, Since: "3.0.0", Tips: "nondeterministic_output"}),
		replacedBy("cluster status", spec.Spec{Name: "cluster|count-failure-reports", Arity: 3, Flags: spec.Admin | reportsCluster, Since: "3.0.0", Tips: "nondeterministic_output", Syntax: "node-id"}),
		replacedBy("cluster rebalance", spec.Spec{Name: "cluster|delslots", Arity: -3, Flags: changesCluster, Since: "3.0.0", Syntax: "slot:int..."}),
		replacedBy("cluster rebalance", spec.Spec{Name: "cluster|delslotsrange", Arity: -4, Flags: changesCluster, Since: "7.0.0", Syntax: "range=(start-slot:int end-slot:int)..."}),
		replacedBy("group handover", spec.Spec{Name: "cluster|failover", Arity: -2, Flags: changesCluster, Since: "3.0.0", Syntax: "[options=(FORCE | TAKEOVER)]"}),
		replacedBy("cluster remove", spec.Spec{Name: "cluster|flushslots", Arity: 2, Flags: changesCluster, Since: "3.0.0"}),
		replacedBy("cluster remove", spec.Spec{Name: "cluster|forget", Arity: 3, Flags: changesCluster, Since: "3.0.0", Syntax: "node-id"}),
		replacedBy("cluster status", spec.Spec{Name: "cluster|links", Arity: 2, Flags: reportsCluster, Since: "7.0.0", Tips: "nondeterministic_output"}),
		replacedBy("cluster add", spec.Spec{Name: "cluster|meet", Arity: -4, Flags: changesCluster, Since: "3.0.0", Syntax: "ip port:int [cluster-bus-port:int@4.0]"}),
		replacedBy("cluster rebalance", spec.Spec{Name: "cluster|migration", Arity: -4, Flags: changesCluster, Since: "8.4.0",
			Syntax: "subcommand=(IMPORT import=(start-slot:int end-slot:int)... | CANCEL cancel=(ID task-id | ALL) | STATUS status=([ID task-id] | [ALL]))"}),
		replacedBy("group", spec.Spec{Name: "cluster|replicate", Arity: 3, Flags: changesCluster, Since: "3.0.0", Syntax: "node-id"}),
		replacedBy("cluster remove", spec.Spec{Name: "cluster|reset", Arity: -2, Flags: spec.Admin | spec.NoScript | spec.Stale, Since: "3.0.0", Syntax: "[reset-type=(HARD | SOFT)]"}),
		replacedBy("cluster status", spec.Spec{Name: "cluster|saveconfig", Arity: 2, Flags: changesCluster, Since: "3.0.0"}),
		replacedBy("cluster create", spec.Spec{Name: "cluster|set-config-epoch", Arity: 3, Flags: changesCluster, Since: "3.0.0", Syntax: "config-epoch:int"}),
		replacedBy("cluster rebalance", spec.Spec{Name: "cluster|setslot", Arity: -4, Flags: changesCluster, Since: "3.0.0",
			Syntax: "slot:int subcommand=(IMPORTING importing<node-id> | MIGRATING migrating<node-id> | NODE node<node-id> | STABLE)"}),
		replacedBy("cluster import", spec.Spec{Name: "cluster|syncslots", Arity: -3, Flags: changesCluster, Since: "8.4.0",
			Tips: "nondeterministic_output", Syntax: "subcommand=(SYNC sync=(task-id slot-range=(start-slot:int end-slot:int)...) | RDBCHANNEL task-id | SNAPSHOT-EOF | STREAM-EOF | ACK ack=(state offset:int) | FAIL error | CONF conf=(option... value...))"}),
	}
}

func replacedBy(tool string, s spec.Spec) Command {
	s.Summary, s.Complexity = "Refused: use sorrel "+tool+".", "O(1)"
	return Command{Spec: s, Run: onServer(func(c *Call) error {
		return handler.Errorf("ERR CLUSTER %s is not supported: Sorrel keeps its cluster's state in Raft. Use 'sorrel %s' instead.", strings.ToUpper(c.command.word), tool)
	})}
}

// inCluster has a single server refuse some commands.
func inCluster(commands []Command) []Command {
	for i := range commands {
		run := commands[i].Run
		commands[i].Group, commands[i].Run = spec.Cluster, onServer(func(c *Call) error {
			if c.Instance().cluster == nil {
				return errNoCluster
			}
			return run(&c.Call)
		})
	}
	return commands
}

func asking(c *Call) error {
	c.Reply.OK()
	return nil
}

func chooseCopies(c *Call) error {
	c.Client.setReadOnly(c.Name() == "readonly")
	c.Reply.OK()
	return nil
}

func (c *Client) setReadOnly(on bool) {
	c.readsCopies = on
	c.relabel(func(l *labels) { l.readOnly = on })
}
