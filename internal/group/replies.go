package group

import "github.com/sorreldb/sorrel/internal/command"

type reply string

func (r reply) Error() string { return string(r) }

// A write is always refused with READONLY, since that is what makes a client ask Sentinel again.
const (
	replyNotLeader reply = "READONLY You can't write against a read only replica."

	readsRefused, writesRefused = "MASTERDOWN ", "READONLY "

	noMajority = "This node is not in touch with a majority of its group, or they are electing a leader."
	notFormed  = "The group has not formed yet: it waits for all of its first nodes."
	takingOver = "This node has been elected, and is not ready yet."
	noReads    = "This node follows the group's leader, and group-follower-reads is set to 'no'."
)

// outage returns why a node that is not serving as the leader may not even be read, or nil if it may.
func (n *Node) outage(v *view) *command.Outage {
	var reason string
	switch {
	case len(v.roster.Members) == 0 || v.roster.Founders > 0:
		reason = notFormed
	case v.leader == 0:
		reason = noMajority
	case v.leader == n.id:
		reason = takingOver
	case n.settings.FollowerReads:
		return nil
	default:
		return &command.Outage{Reads: reply(readsRefused + noReads)}
	}
	return &command.Outage{Reads: reply(readsRefused + reason), Writes: reply(writesRefused + reason)}
}
