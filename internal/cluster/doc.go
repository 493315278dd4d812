// Package cluster spreads the slots over Raft groups, moves them, and carries PUBLISH between nodes.
package cluster
