package command

import "github.com/sorreldb/sorrel/internal/command/spec"

const errNoCluster replyError = "ERR This instance has cluster support disabled"

// clusterCommands answer as those of a Redis outside a cluster do. Clients probe with them, and ACL rules name them.
func clusterCommands() []Command {
	const (
		changes = spec.Admin | spec.Stale | spec.NoAsyncLoading
		reports = spec.Loading | spec.Stale
	)
	cluster := Command{Spec: spec.Spec{Name: "cluster", Arity: -2, Group: spec.Cluster, Since: "3.0.0",
		Summary: "Every subcommand is refused: the server is not part of a cluster."}}
	cluster.Subcommands = outsideCluster([]spec.Spec{
		{Name: "cluster|addslots", Arity: -3, Flags: changes, Since: "3.0.0", Syntax: "slot:int..."},
		{Name: "cluster|addslotsrange", Arity: -4, Flags: changes, Since: "7.0.0", Syntax: "range=(start-slot:int end-slot:int)..."},
		{Name: "cluster|bumpepoch", Arity: 2, Flags: changes, Since: "3.0.0", Tips: "nondeterministic_output"},
		{Name: "cluster|count-failure-reports", Arity: 3, Flags: spec.Admin | reports, Since: "3.0.0", Tips: "nondeterministic_output", Syntax: "node-id"},
		{Name: "cluster|countkeysinslot", Arity: 3, Flags: spec.Stale, Since: "3.0.0", Syntax: "slot:int"},
		{Name: "cluster|delslots", Arity: -3, Flags: changes, Since: "3.0.0", Syntax: "slot:int..."},
		{Name: "cluster|delslotsrange", Arity: -4, Flags: changes, Since: "7.0.0", Syntax: "range=(start-slot:int end-slot:int)..."},
		{Name: "cluster|failover", Arity: -2, Flags: changes, Since: "3.0.0", Syntax: "[options=(FORCE | TAKEOVER)]"},
		{Name: "cluster|flushslots", Arity: 2, Flags: changes, Since: "3.0.0"},
		{Name: "cluster|forget", Arity: 3, Flags: changes, Since: "3.0.0", Syntax: "node-id"},
		{Name: "cluster|getkeysinslot", Arity: 4, Flags: spec.Stale, Since: "3.0.0", Tips: "nondeterministic_output", Syntax: "slot:int count:int"},
		{Name: "cluster|help", Arity: 2, Flags: reports, Since: "5.0.0"},
		{Name: "cluster|info", Arity: 2, Flags: reports, Since: "3.0.0", Tips: "nondeterministic_output"},
		{Name: "cluster|keyslot", Arity: 3, Flags: reports, Since: "3.0.0", Syntax: "key:string"},
		{Name: "cluster|links", Arity: 2, Flags: reports, Since: "7.0.0", Tips: "nondeterministic_output"},
		{Name: "cluster|meet", Arity: -4, Flags: changes, Since: "3.0.0", Syntax: "ip port:int [cluster-bus-port:int@4.0]"},
		{Name: "cluster|migration", Arity: -4, Flags: changes, Since: "8.4.0",
			Syntax: "subcommand=(IMPORT import=(start-slot:int end-slot:int)... | CANCEL cancel=(ID task-id | ALL) | STATUS status=([ID task-id] | [ALL]))"},
		{Name: "cluster|myid", Arity: 2, Flags: reports, Since: "3.0.0"},
		{Name: "cluster|myshardid", Arity: 2, Flags: reports, Since: "7.2.0", Tips: "nondeterministic_output"},
		{Name: "cluster|nodes", Arity: 2, Flags: reports, Since: "3.0.0", Tips: "nondeterministic_output"},
		{Name: "cluster|replicas", Arity: 3, Flags: spec.Admin | reports, Since: "5.0.0", Tips: "nondeterministic_output", Syntax: "node-id"},
		{Name: "cluster|replicate", Arity: 3, Flags: changes, Since: "3.0.0", Syntax: "node-id"},
		{Name: "cluster|reset", Arity: -2, Flags: spec.Admin | spec.NoScript | spec.Stale, Since: "3.0.0", Syntax: "[reset-type=(HARD | SOFT)]"},
		{Name: "cluster|saveconfig", Arity: 2, Flags: changes, Since: "3.0.0"},
		{Name: "cluster|set-config-epoch", Arity: 3, Flags: changes, Since: "3.0.0", Syntax: "config-epoch:int"},
		{Name: "cluster|setslot", Arity: -4, Flags: changes, Since: "3.0.0",
			Syntax: "slot:int subcommand=(IMPORTING importing<node-id> | MIGRATING migrating<node-id> | NODE node<node-id> | STABLE)"},
		{Name: "cluster|shards", Arity: 2, Flags: reports, Since: "7.0.0", Tips: "nondeterministic_output"},
		{Name: "cluster|slaves", Arity: 3, Flags: spec.Admin | reports, Since: "3.0.0",
			Tips: "nondeterministic_output", DeprecatedSince: "5.0.0", ReplacedBy: "CLUSTER REPLICAS", Syntax: "node-id"},
		{Name: "cluster|slot-stats", Arity: -4, Flags: reports, Since: "8.2.0",
			Tips: "nondeterministic_output request_policy:all_shards", Syntax: "filter=(SLOTSRANGE slotsrange=(start-slot:int end-slot:int) | ORDERBY orderby=(metric [LIMIT limit:int] [order=(ASC | DESC)]))"},
		{Name: "cluster|slots", Arity: 2, Flags: reports, Since: "3.0.0",
			Tips: "nondeterministic_output", DeprecatedSince: "7.0.0", ReplacedBy: "CLUSTER SHARDS"},
		{Name: "cluster|syncslots", Arity: -3, Flags: changes, Since: "8.4.0",
			Tips: "nondeterministic_output", Syntax: "subcommand=(SYNC sync=(task-id slot-range=(start-slot:int end-slot:int)...) | RDBCHANNEL task-id | SNAPSHOT-EOF | STREAM-EOF | ACK ack=(state offset:int) | FAIL error | CONF conf=(option... value...))"},
	})
	trim := outsideCluster([]spec.Spec{{Name: "trimslots", Arity: -5, Flags: spec.Write, Since: "8.4.0", ACL: spec.CatKeyspace | spec.CatDangerous,
		Syntax: "RANGES ranges=(numranges:int slots=(startslot:int endslot:int)...)"}})[0]
	trim.Group = spec.Server
	return append(outsideCluster([]spec.Spec{
		{Name: "asking", Arity: 1, Flags: spec.Fast, Since: "3.0.0", ACL: spec.CatConnection},
		{Name: "readonly", Arity: 1, Flags: reports | spec.Fast, Since: "3.0.0", ACL: spec.CatConnection},
		{Name: "readwrite", Arity: 1, Flags: reports | spec.Fast, Since: "3.0.0", ACL: spec.CatConnection},
	}), cluster, trim)
}

func outsideCluster(specs []spec.Spec) (commands []Command) {
	for _, s := range specs {
		s.Group, s.Summary, s.Complexity = spec.Cluster, "Refused: the server is not part of a cluster.", "O(1)"
		commands = append(commands, Command{Spec: s, Run: func(*Call) error { return errNoCluster }})
	}
	return commands
}
