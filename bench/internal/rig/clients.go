package rig

import (
	"crypto/tls"
	"net/netip"
	"path/filepath"
	"strings"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

// What a workload with subscribers must publish.
const (
	Channel      = "news"
	PayloadBytes = 32
)

// UnixSocket is the name of the socket in a server's directory that Clients.Unix connects to.
const UnixSocket = "socket"

// Clients are the connections of a workload.
type Clients struct {
	Conns, Pipeline  int
	Subscribers      int // of Channel
	TLS, Unix, RESP3 bool
	Rules            string // of the user that they log in as, if any
}

// The usual clients.
var (
	Pipelined   = Clients{Conns: 50, Pipeline: 32}
	Unpipelined = Clients{Conns: 50, Pipeline: 1}
	Few         = Clients{Conns: 4, Pipeline: 1} // for replies of megabytes
	One         = Clients{Conns: 1, Pipeline: 1}
)

func (c Clients) connect(s *server.Server, stream []template.Batch) (_ *load.Generator, err error) {
	addr, config := load.TCP(s.Addr), (*tls.Config)(nil)
	if c.Unix {
		addr = load.Unix(filepath.Join(s.Dir(), UnixSocket))
	} else if c.TLS {
		var port netip.AddrPort
		if port, config, err = openTLSPort(s); err != nil {
			return nil, err
		}
		addr = load.TCP(port)
	}
	g, err := load.Connect(addr, c.Conns, stream)
	if err != nil {
		return nil, err
	}
	if err := c.greet(s, g, config); err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

func (c Clients) greet(s *server.Server, g *load.Generator, config *tls.Config) (err error) {
	if c.TLS {
		err = g.Secure(config)
	}
	if err == nil && c.Rules != "" {
		if _, err = s.Do(strings.Fields("ACL SETUSER bench on nopass " + c.Rules)...); err == nil {
			err = g.Greet(resp.AppendCommand(nil, "AUTH", "bench", "any"))
		}
	}
	if err == nil && c.RESP3 {
		err = g.Greet(resp.AppendCommand(nil, "HELLO", "3"))
	}
	if err != nil {
		return err
	}
	return g.Subscribe(load.TCP(s.Addr), c.Subscribers, Channel, PayloadBytes)
}
