package group

import (
	"bytes"
	"context"
	"errors"
	"fmt"
)

const (
	// MaxRecordBytes bounds a record's value.
	MaxRecordBytes = 1 << 20
	// maxRecords bounds how many there are.
	maxRecords = 16

	usersRecord = "users"
)

// ErrConflict says that a record was not at the version that a change was for.
var ErrConflict = errors.New("the record has been changed meanwhile")

// Record returns a record as of the last entry that this node knows to be committed, and a channel that is closed when
// it is worth asking again. The value must not be modified.
func (n *Node) Record(name string) (_ Record, changed <-chan struct{}) {
	v := n.view()
	return v.roster.Records[name], v.replaced
}

// Put replaces a version of a record, or 0 for none, and returns once that is committed. It works only on the leader.
// The change follows in the log every write that has ended before the call. After an error other than ErrConflict it may
// or may not have been made.
func (n *Node) Put(ctx context.Context, name string, replaces uint64, value []byte) (version uint64, err error) {
	r, data, err := n.prepareRecord(recordChange{name, value, &replaces})
	if err != nil {
		return 0, err
	}
	outcome := make(chan uint64, 1)
	r.add(batch{data: data, done: func(index uint64) {
		if n.log.rosterAt(index).Records[name].Version != index {
			index = 0
		}
		outcome <- index
	}})
	if version, err = r.await(ctx, outcome); err == nil && version == 0 {
		err = ErrConflict
	}
	return version, err
}

func (n *Node) prepareRecord(c recordChange) (*reign, []byte, error) {
	v := n.view()
	switch _, exists := v.roster.Records[c.Name]; {
	case v.reign == nil:
		return nil, nil, replyNotLeader
	case len(c.Value) > MaxRecordBytes:
		return nil, nil, fmt.Errorf("ERR A group keeps at most %d bytes of %s", MaxRecordBytes, c.Name)
	case !exists && len(v.roster.Records) >= maxRecords:
		return nil, nil, fmt.Errorf("ERR A group keeps at most %d records", maxRecords)
	}
	if _, err := v.reign.Admit(); err != nil {
		return nil, nil, err
	}
	return v.reign, append([]byte{entryRecord}, toJSON(c)...), nil
}

// shareUsers proposes the users that the server is about to have.
func (n *Node) shareUsers(users []byte) (position int64, err error) {
	r, data, err := n.prepareRecord(recordChange{Name: usersRecord, Value: users})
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
