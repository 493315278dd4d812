// Package memory measures the resident memory of a server: for its data, at rest, after deletions, for its connections
// and under a limit.
package memory

import "github.com/sorreldb/sorrel/bench/internal/rig"

// Groups returns the measurements.
func Groups() []rig.Group {
	return []rig.Group{elementsGroup(), keysGroup(), othersGroup(), idleGroup(), reclaimGroup(), connectionsGroup(), evictionGroup()}
}
