package speed

import "github.com/sorreldb/sorrel/bench/internal/rig"

// Sorrel compacts its journal as it does by default. The peers do not: their child processes would run on during
// another server's turn, and count in no one's CPU time.
func durableWorkloads() (workloads []workload) {
	for _, policy := range []string{"always", "everysec"} {
		logged := rig.Setup{Args: rig.Journalled(policy), PeerArgs: []string{"--auto-aof-rewrite-percentage", "0"}, Data: texts.Data}
		workloads = append(workloads,
			workload{policy + "/set", logged, rig.Texts.Fill, pipelined, noNulls},
			workload{policy + "/set-unpipelined", logged, rig.Texts.Fill, rig.Unpipelined, noNulls},
			workload{policy + "/set-one-client", logged, rig.Texts.Fill, rig.One, noNulls},
		)
	}
	defaults := rig.Setup{SorrelArgs: append(rig.Journalled("always"), "--save", "3600 1 300 100 60 10000"), Data: texts.Data}
	return append(workloads, getAndSet("defaults-against-none", defaults, pipelined)...)
}
