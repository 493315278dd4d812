package command

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/monitor"
	"github.com/sorreldb/sorrel/internal/pubsub"
	"github.com/sorreldb/sorrel/internal/push"
	"github.com/sorreldb/sorrel/internal/replica"
	"github.com/sorreldb/sorrel/internal/tracking"
)

// Peer describes a connection.
type Peer struct {
	Addr, LocalAddr string
	FD              int // -1 if there is none
	Unix            bool
	// Local is set for loopback and Unix sockets.
	Local bool
	// CertifiedUser is the user that its TLS certificate names, if that is to log it in.
	CertifiedUser string
	// Kill closes the connection. Any goroutine may call it, and it does not wait.
	Kill func()
	// Wake has the connection take its Pushes. Any goroutine may call it, and it does not wait.
	Wake func()
}

// Client is a connection as commands see it.
type Client struct {
	ID int64
	Peer
	instance  *Instance
	connected time.Duration // by Instance.Uptime

	identity

	// These belong to whoever is running the client's commands.
	DB          int
	RESP3       bool
	inProcess   bool
	readsCopies bool // after READONLY
	special     special
	transaction *transaction // nil outside MULTI
	watch       engine.Watch
	errand      *errandOutcome // between two attempts at a command
	contact     *contact       // the same, for MIGRATE
	lastCommand *row
	commands    int64
	// Awaits is the journal position that must be durable before anything that the client has caused leaves.
	Awaits int64
	// streamed is the offset of its last write in the replicas' stream, or any above.
	streamed  int64
	announced *replica.Peer

	// feed is set for a replica's connection, and primary for the one to this server's primary.
	feed    atomic.Pointer[replica.Feed]
	primary bool

	// Pushes is open to any goroutine.
	Pushes     push.Queue
	subscriber pubsub.Subscriber
	tracker    *tracking.Tracker
	monitor    monitor.Seat
	sender     push.Sender

	blocked   atomic.Pointer[Blocked]
	postponed atomic.Pointer[context.CancelFunc] // set while it waits for a pause to end
	gone      atomic.Bool
	expelled  atomic.Bool

	// mu guards what other clients may see.
	mu    sync.Mutex
	shown shownClient
}

func (in *Instance) newClient(id int64, peer Peer) *Client {
	c := &Client{ID: id, Peer: peer, instance: in, connected: in.Uptime(), tracker: new(tracking.Tracker)}
	c.Pushes.Open(&in.pushChunks, peer.Wake)
	c.subscriber.Open(&in.broker, &c.Pushes)
	c.shown.LastActive, c.shown.queued = c.connected, -1
	return c
}

// newInnerClient returns a client for the server's own work. It is in no list, and takes no pushes.
func (in *Instance) newInnerClient(peer Peer) *Client {
	peer.FD = -1
	c := in.newClient(0, peer)
	c.stopListening()
	return c
}

// Activity is the state of a connection's input and output.
type Activity struct {
	Traffic
	// LastActive is the time of the last read or write, by Instance.Uptime.
	LastActive time.Duration
	// InputBytes and OutputBytes are waiting to be run and to be sent. BufferBytes is the memory that holds them.
	InputBytes, OutputBytes, BufferBytes int
	// Suspended is set while a command is blocked, or runs off the loop.
	Suspended bool
}

// shownClient is a copy of a client's state, as of its last turn.
type shownClient struct {
	Activity
	labels
	db    int
	resp3 bool
	// queued is -1 outside MULTI.
	queued, queuedBytes, watched int
	registeredBytes              int
	lastCommand                  *row
	commands                     int64
	// weight is what it adds to clientMemory.held.
	weight       int
	disconnected bool
}

// labels is what a client has said about itself.
type labels struct {
	name, libName, libVersion  string
	noEvict, noTouch, readOnly bool
}

// isLabel reports whether text can stand in a line of CLIENT LIST, which shows it up to a zero byte.
func isLabel(text []byte) bool {
	return !slices.ContainsFunc(handler.UntilZero(text), func(b byte) bool { return b < '!' || b > '~' })
}

// seen returns what others see of the client.
func (c *Client) seen() shownClient {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shown
}

func (c *Client) relabel(change func(*labels)) {
	c.mu.Lock()
	change(&c.shown.labels)
	c.mu.Unlock()
}

// Show updates what others see of the connection. Unless a.Suspended, the caller must be the one that runs
// the client's commands, and what those changed is shown too.
func (c *Client) Show(a Activity) {
	c.mu.Lock()
	if c.shown.Activity = a; !a.Suspended {
		c.showSession()
	}
	c.weigh()
	c.mu.Unlock()
}

// ShowSession updates what others see of the client's own state. Only whoever runs its commands may call it.
func (c *Client) ShowSession() {
	c.mu.Lock()
	c.showSession()
	c.mu.Unlock()
}

func (c *Client) showSession() {
	c.shown.db, c.shown.resp3, c.shown.lastCommand, c.shown.commands = c.DB, c.RESP3, c.lastCommand, c.commands
	c.shown.registeredBytes = c.registeredBytes()
	if c.shown.queued, c.shown.queuedBytes, c.shown.watched = -1, 0, c.watch.Len(); c.transaction != nil {
		c.shown.queued, c.shown.queuedBytes = c.transaction.count, c.transaction.bytes
	}
}

// noteCommitted takes note of where a transaction that has just ended lies, in the journal and in the replicas' stream.
func (c *Client) noteCommitted(tx *engine.Tx) {
	if c.Awaits = max(c.Awaits, tx.Position()); tx.Tapped() != 0 {
		c.streamed = tx.Tapped()
	}
}

func (c *Client) isSubscriber() bool { return c.subscriber.Total() > 0 }

// OutputLimit returns the part of client-output-buffer-limit for the client's class.
func (c *Client) OutputLimit() config.OutputLimit {
	if !c.known.Load() {
		return config.OutputLimit{Hard: maxStrangerOutputBytes}
	}
	limits := &c.instance.config.Current().OutputLimits
	if limit := limits.Replica; c.isReplica() {
		// It may resume from as far back as the backlog reaches.
		if limit.Hard > 0 {
			limit.Hard = max(limit.Hard, c.instance.config.Current().Replication.BacklogSize)
		}
		return limit
	}
	// A monitor that stops reading would otherwise, by default, take all memory.
	if c.isSubscriber() || c.isMonitor() && limits.Normal == (config.OutputLimit{}) {
		return limits.PubSub
	}
	return limits.Normal
}

// Release frees what the client holds. Whoever ran its commands calls it, after the last.
func (c *Client) Release() {
	if c.watch.Len() > engine.ShortElements {
		go c.endTransaction()
	} else {
		c.endTransaction()
	}
}

// Expelled reports whether the server has decided to close the connection.
func (c *Client) Expelled() bool { return c.expelled.Load() }

// Leave says that the client will send nothing more, so it must not wait for keys, now or later.
func (c *Client) Leave() {
	c.gone.Store(true)
	if b := c.blocked.Load(); b != nil {
		b.Abort()
	}
	if giveUp := c.postponed.Load(); giveUp != nil {
		(*giveUp)()
	}
}
