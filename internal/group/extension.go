package group

import (
	"context"
	"slices"
	"time"
)

const (
	// SlotsRecord is the record that an Extension is given in step with the data.
	SlotsRecord = "slots"
	// keptLosses is how many reigns' unsettled positions are remembered.
	keptLosses = 16
)

// Extension builds on a node. Its contexts end when the node stops.
type Extension interface {
	// Run is called once the node has a group.
	Run(context.Context)
	// Serve answers Client.Open. The stream is closed afterwards.
	Serve(context.Context, *Stream)
	// Adopt is given SlotsRecord, or nil, as of the data in memory: after each load, at its place in a replay, and at a
	// reign's end. It is not called during a reign. An error stops the node.
	Adopt(record []byte) error
	// Lead is called for each reign. The keyspace keeps the reign as its journal until Lead has returned, which it must
	// soon after ctx ends, leaving nothing that still writes.
	Lead(ctx context.Context, r Reign)
	// Announcement returns what Member.Announced is to be the JSON of, or nil.
	Announcement() any
}

// Extend gives the node its Extension. Call it before the server starts.
func (n *Node) Extend(e Extension) { n.extension = e }

// unextended is the Extension of a node that has none.
type unextended struct{}

func (unextended) Run(context.Context)            {}
func (unextended) Serve(context.Context, *Stream) {}
func (unextended) Adopt([]byte) error             { return nil }
func (unextended) Lead(context.Context, Reign)    {}
func (unextended) Announcement() any              { return nil }

// Reign is one stretch of a node's leadership. All that earlier ones committed is in memory, and in the records.
type Reign struct {
	node  *Node
	reign *reign
}

// startLeading calls the Extension's Lead, and returns what waits for it.
func (n *Node) startLeading(r *reign) (wait func()) {
	ctx, cancel := context.WithCancel(n.ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		n.extension.Lead(ctx, Reign{n, r})
	}()
	go func() { // the applier may be waiting for something that Lead holds
		<-r.over
		cancel()
	}()
	return func() { <-done }
}

// Commit returns nil once every write that has ended before the call is committed. The node has then led since the call.
func (r Reign) Commit(ctx context.Context) error {
	_, err := r.reign.await(ctx, r.reign.mark())
	return err
}

// Put replaces a record with the JSON of a value, after every write that has ended before the call, and returns once that is
// committed. The outcome of an error is unknown only if the reign is over, and can no longer answer any client.
func (r Reign) Put(name string, value any) error {
	data, err := r.node.prepareRecord(r.reign, recordChange{name, toJSON(value)})
	if err == nil {
		_, err = r.reign.await(context.Background(), r.reign.announce(data))
	}
	return err
}

// Record returns a record as of the last entry that this node knows to be committed. The value must not be modified.
func (n *Node) Record(name string) Record { return n.view().roster.Records[name] }

// Changed returns a channel that is closed at the next change of leader, members or records.
func (n *Node) Changed() <-chan struct{} { return n.view().replaced }

// Peers returns the Client with which the node reaches others. The node must have been started.
func (n *Node) Peers() *Client { return n.transport.client }

// ElectionTimeout is the unit of the node's patience with others.
func (n *Node) ElectionTimeout() time.Duration { return n.electionTimeout }

// loss is the positions that a reign ended without settling.
type loss struct{ after, upTo int64 }

func (n *Node) noteLoss(upTo int64) {
	old := *n.losses.Load()
	n.losses.Store(new(append(slices.Clone(old[max(0, len(old)+1-keptLosses):]), loss{n.settled.Load(), upTo})))
}

// Fate says whether a position that clients wait for is known to be committed, or known never to be.
func (n *Node) Fate(position int64) (kept, known bool) {
	if position > n.settled.Load() {
		return false, false
	}
	return !slices.ContainsFunc(*n.losses.Load(), func(l loss) bool { return l.after < position && position <= l.upTo }), true
}

// AwaitFate waits until Fate knows, or ctx ends. It is for one goroutine.
func (n *Node) AwaitFate(ctx context.Context, position int64) {
	if r := n.view().reign; r != nil {
		r.want(position)
	}
	for position > n.settled.Load() && ctx.Err() == nil {
		select {
		case <-n.settling:
		case <-ctx.Done():
		}
	}
}

// Halt ends the node's part in its group at once, as a crash would. The server is still to be closed.
func (n *Node) Halt() { n.cancel() }
