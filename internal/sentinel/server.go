package sentinel

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"
)

const (
	maxClients = 10000
	// acceptRetry is the pause after a failure to accept, such as for want of descriptors.
	acceptRetry = 100 * time.Millisecond

	switchChannel = "+switch-master"
)

// Options configures a Server.
type Options struct {
	// Name is the master name that clients ask for. Password may be empty.
	Name, Password string
	// Look returns the present state. It must not wait.
	Look func() View
}

// View is a group as one node sees it.
type View struct {
	Epoch uint64
	Nodes []Node
}

// Node is one server of a group.
type Node struct {
	ID string
	// Data and Sentinel are host:port. Sentinel is empty if it has no such port.
	Data, Sentinel    string
	Self, Leads, Down bool
}

func (v View) leader() (Node, bool) {
	if i := slices.IndexFunc(v.Nodes, func(n Node) bool { return n.Leads }); i >= 0 {
		return v.Nodes[i], true
	}
	return Node{}, false
}

// Server is one node's Sentinel port.
type Server struct {
	options  Options
	password [sha256.Size]byte

	mu      sync.Mutex
	clients map[*client]struct{}
	// last is the last leader that was announced.
	last Node
}

// New returns a Server.
func New(o Options) *Server {
	return &Server{options: o, password: sha256.Sum256([]byte(o.Password)), clients: map[*client]struct{}{}}
}

// Serve answers a listener's connections until ctx ends, and returns once it and they are closed.
func (s *Server) Serve(ctx context.Context, l net.Listener) {
	context.AfterFunc(ctx, func() { _ = l.Close() })
	var serving sync.WaitGroup
	defer serving.Wait()
	for {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(acceptRetry)
			continue
		}
		c := newClient(s, conn)
		if !s.add(c) {
			_ = conn.Close() // nothing has been sent
			continue
		}
		serving.Go(func() {
			defer s.remove(c)
			defer context.AfterFunc(ctx, c.close)()
			c.serve()
		})
	}
}

func (s *Server) add(c *client) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.clients) >= maxClients {
		return false
	}
	s.clients[c] = struct{}{}
	return true
}

func (s *Server) remove(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.clients, c)
}

// Review publishes +switch-master if there is a new leader. Call it whenever that may be so.
func (s *Server) Review() {
	s.mu.Lock()
	defer s.mu.Unlock()
	leader, known := s.options.Look().leader()
	if !known || leader.Data == s.last.Data {
		return
	}
	if s.last.Data == "" {
		s.last = leader // a client that subscribed before the first election must hear of it too
	}
	oldHost, oldPort := split(s.last.Data)
	host, port := split(leader.Data)
	s.last = leader
	for c := range s.clients {
		c.publish(fmt.Sprint(s.options.Name, " ", oldHost, " ", oldPort, " ", host, " ", port))
	}
}

func (s *Server) lastLeader() Node {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last
}

func split(address string) (host, port string) {
	host, port, _ = net.SplitHostPort(address) // "" gives nothing
	return host, port
}
