// Package cluster spreads the slots over Raft groups, moves them, and carries PUBLISH between nodes.
//
// Two kinds of record hold all its state. The [Map] is decided by one group, the keeper, and copied by the rest. It says
// where clients are sent, which moves are wanted, and which pieces of them are under way. A group's holding is in its own
// log, and alone says what it serves: on a follower as of the data replayed, and on a leader once it is committed.
//
// A [Piece] is one attempt to move some slots. These rules keep a slot from having two owners, or losing a write:
//
//   - The keeper numbers the pieces, and gives each group one at a time. Only the reign that asked for a piece sends
//     its data. Any other that finds it undecided gives it up.
//   - The source's log decides a piece once: released, or given up. It releases only while it holds the slots, when the
//     target has committed every write, and in the reign that made those writes. A deposed leader can commit neither.
//   - A commit's outcome is unknown only when its reign is over, and that reign then answers no client.
//   - The target records a piece before it takes a key, refuses any that is not newer than its last, and has one
//     receiver at a time. It serves the slots only when told that this very piece is released.
//   - The keeper ends a piece only on the source's word, which for a released one follows the target's commit.
//   - So all that follows a decision states a committed fact, and may come late, twice, or from a deposed leader.
//   - Hidden keys are deleted only when a map shows that their piece has ended, and that the slots are another's.
//   - Nodes pass on only maps that are committed, and keep the one with the highest version.
//
// A group that comes back from a backup breaks the premise that logs are kept. The map and each holding therefore name
// the last piece that changed the group. If they disagree the group is fenced, until an operator accepts the loss.
//
//	map.go, map_changes.go          the map, and the keeper's rules for it
//	holding.go                      a group's own record
//	node.go, watch.go, layout.go    every node: follows the other groups, and tells the server what to tell clients
//	leader.go, joining.go           a group's leader: commits both records, and deletes what has moved
//	give.go, piece.go, take.go      the two ends of a move, whose data package transfer carries
//	post*.go                        PUBLISH, in a plain group too
//	protocol.go, call.go, client*.go    requests on the group ports, and the operator's side of them
//
// docs/formats.md has the records.
package cluster
