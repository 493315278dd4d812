// Package speed measures throughput on one server.
//
// Most groups are lists of workloads (workloads.go, shapes.go, durability.go, scripts.go) that throughput.go runs for
// a fixed time. Those that cover every command (commands.go, complexity.go) come from package catalog, and run a fixed
// amount of work instead (race.go).
package speed

import "github.com/sorreldb/sorrel/bench/internal/rig"

// Groups returns the measurements.
func Groups() []rig.Group {
	return []rig.Group{
		commandsGroup(),
		complexityGroup(),
		timed("strings/pipelined", stringWorkloads(rig.Pipelined), byClock),
		timed("strings/unpipelined", stringWorkloads(rig.Unpipelined), withLatency),
		timed("collections", collectionWorkloads, 0),
		timed("features", featureWorkloads(), 0),
		bandwidthGroup(),
		timed("shapes", shapeWorkloads(), byClock),
		floorGroup(),
		timed("durable", durableWorkloads(), byClock),
		timed("scripts/short", scriptWorkloads, 0),
		timed("scripts/applications", applicationWorkloads, 0),
		timed("scripts/compute", computeWorkloads, 0),
		bullmqGroup(),
		inProcessGroup(),
	}
}
