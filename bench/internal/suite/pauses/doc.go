// Package pauses measures how long clients wait while a server does something large: growing a table, running a long
// command, saving a snapshot or loading one.
package pauses

import "github.com/sorreldb/sorrel/bench/internal/rig"

// Groups returns the measurements.
func Groups() []rig.Group { return []rig.Group{growthGroup(), stallsGroup(), snapshotGroup()} }
