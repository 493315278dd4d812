package command

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/sorreldb/sorrel/internal/acl"
	"github.com/sorreldb/sorrel/internal/command/handler"
)

const (
	errMaxClients handler.Error = "ERR max number of clients reached"
	// Clients and operators search for this text, so it is Redis's own.
	errProtectedMode handler.Error = "DENIED Redis is running in protected mode because protected mode is enabled and no " +
		"password is set for the default user. In this mode connections are only accepted from the loopback " +
		"interface. If you want to connect from external computers to Redis you may adopt one of the following " +
		"solutions: 1) Just disable protected mode sending the command 'CONFIG SET protected-mode no' from the " +
		"loopback interface by connecting to Redis from the same host the server is running, however MAKE SURE " +
		"Redis is not publicly accessible from internet if you do so. Use CONFIG REWRITE to make this change " +
		"permanent. 2) Alternatively you can just disable the protected mode by editing the Redis configuration " +
		"file, and setting the protected mode option to 'no', and then restarting the server. 3) If you started " +
		"the server manually just for testing, restart it with the '--protected-mode no' option. 4) Set up an " +
		"authentication password for the default user. NOTE: You only need to do one of the above things in " +
		"order for the server to start accepting connections from the outside."
)

// clientRegistry is the connected clients.
type clientRegistry struct {
	mu                 sync.Mutex
	byID               map[int64]*Client
	lastID             int64
	accepted, rejected int64
	reserved           int // places held by ReservePlace
}

// Connect admits a client, or returns the error to send it.
func (in *Instance) Connect(peer Peer) (*Client, error) {
	c, refusedUser, err := in.register(peer)
	if refusedUser {
		c.logRefusal(acl.DeniedCertificate, "toplevel", []byte("AUTH"), []byte(peer.CertifiedUser))
	}
	return c, err
}

func (in *Instance) register(peer Peer) (_ *Client, refusedUser bool, _ error) {
	r, cfg := &in.clients, in.config.Current()
	in.access.mu.RLock() // so that it misses no change to its user
	defer in.access.mu.RUnlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case len(r.byID)+r.reserved >= cfg.MaxClients:
		r.rejected++
		return nil, false, errMaxClients
	case cfg.ProtectedMode && !peer.Local && !in.access.users[acl.DefaultName].NeedsPassword():
		r.rejected++
		return nil, false, errProtectedMode
	}
	r.accepted++
	c := in.enlist(peer)
	return c, c.becomeFirstUser(), nil
}

// enlist needs the registry locked.
func (in *Instance) enlist(peer Peer) *Client {
	r := &in.clients
	r.lastID++
	c := in.newClient(r.lastID, peer)
	if r.byID == nil {
		r.byID = map[int64]*Client{}
	}
	r.byID[c.ID] = c
	return c
}

// sparePlaces is how many connections beyond maxclients may get far enough to be told that they are.
const sparePlaces = 8

// ReservePlace counts a connection that is not yet a client towards maxclients, until release. It returns nil if
// there is no room.
func (in *Instance) ReservePlace() (release func()) {
	r := &in.clients
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.byID)+r.reserved >= in.config.Current().MaxClients+sparePlaces {
		r.rejected++
		return nil
	}
	r.reserved++
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.reserved--
	}
}

// Disconnect forgets a client. It may be called more than once.
func (in *Instance) Disconnect(c *Client) {
	in.clients.mu.Lock()
	delete(in.clients.byID, c.ID)
	in.clients.mu.Unlock()
	c.stopListening()
	c.mu.Lock()
	c.shown.disconnected = true
	c.weigh()
	c.mu.Unlock()
	if c.Leave(); c.isReplica() {
		c.Feed().Close()
	}
}

// connectPrimary is Connect for the link to this server's primary, which nothing turns away.
func (in *Instance) connectPrimary(peer Peer) *Client {
	r := &in.clients
	in.access.mu.RLock()
	defer in.access.mu.RUnlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	c := in.enlist(peer)
	c.primary = true
	c.become(in.access.users[acl.DefaultName], true)
	c.stopListening()
	return c
}

// expel closes a client's connection. That takes a moment, but from now on it is not listed, takes no element
// that it was waiting for, and has no new input run.
func (in *Instance) expel(c *Client) {
	c.expelled.Store(true)
	in.Disconnect(c)
	c.Kill()
}

// Clients returns the connected clients, oldest first.
func (in *Instance) Clients() []*Client {
	all := in.clients.unordered()
	slices.SortFunc(all, func(a, b *Client) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

func (r *clientRegistry) unordered() []*Client {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.AppendSeq(make([]*Client, 0, len(r.byID)), maps.Values(r.byID))
}

// find returns a client, or nil.
func (r *clientRegistry) find(id int64) *Client {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byID[id]
}

func (r *clientRegistry) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.byID)
}

func (r *clientRegistry) admissions() (accepted, rejected int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.accepted, r.rejected
}
