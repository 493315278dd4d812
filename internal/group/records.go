package group

import (
	"bytes"
	"fmt"
)

const (
	// MaxRecordBytes bounds a record's value.
	MaxRecordBytes = 1 << 20

	usersRecord = "users"
)

// prepareRecord returns the entry that makes a change.
func (n *Node) prepareRecord(r *reign, c recordChange) ([]byte, error) {
	if r == nil {
		return nil, replyNotLeader
	}
	if len(c.Value) > MaxRecordBytes {
		return nil, fmt.Errorf("ERR A group keeps at most %d bytes of %s", MaxRecordBytes, c.Name)
	}
	if _, err := r.Admit(); err != nil {
		return nil, err
	}
	return append([]byte{entryRecord}, toJSON(c)...), nil
}

// shareUsers proposes the users that the server is about to have.
func (n *Node) shareUsers(users []byte) (position int64, err error) {
	r := n.view().reign
	data, err := n.prepareRecord(r, recordChange{usersRecord, users})
	if err != nil {
		return 0, err
	}
	return r.add(batch{data: data}), nil
}

// adoptUsers gives the server the group's users, if the node has any of the log.
func (n *Node) adoptUsers(r *roster, first bool) error {
	users := r.Records[usersRecord].Value
	if users == nil {
		return nil
	}
	if first && !bytes.Equal(users, n.instance.EncodedUsers()) {
		n.logger.Warn("The group's users differ from this node's requirepass, user and aclfile settings, and take their place")
		// A client that those settings let in would otherwise stay logged in, as the group's user of that name.
		defer n.instance.ExpelClients()
	}
	if err := n.instance.AdoptUsers(users); err != nil {
		return fmt.Errorf("taking the group's users: %w", err)
	}
	return nil
}
