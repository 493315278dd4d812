// Package replicas measures several servers that work together: a primary and its replica, a group, and a cluster.
// They all share the servers' core.
package replicas

import "github.com/sorreldb/sorrel/bench/internal/rig"

// Groups returns the measurements.
func Groups() []rig.Group {
	return []rig.Group{replicationGroup(), majorityGroup(), routingGroup(), moveGroup()}
}

// A row is a named workload.
type row struct {
	name string
	rig.Workload
}
