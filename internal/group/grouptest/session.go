package grouptest

import (
	"net"
	"slices"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/client"
)

// Session is a connection of a client that gives up on a server after some time.
type Session struct {
	net.Conn
	Address  string
	talk     *client.Conn
	patience time.Duration
}

// NewSession returns one over a connection to an address.
func NewSession(conn net.Conn, address string, patience time.Duration) *Session {
	return &Session{conn, address, client.Over(conn), patience}
}

// Do sends commands together. It returns the first reply that is an error, or else the last.
func (s *Session) Do(commands ...[]string) (reply client.Reply, err error) {
	_ = s.SetDeadline(time.Now().Add(s.patience))
	for _, command := range commands {
		s.talk.Send(command...)
	}
	err = s.talk.Flush()
	for i := 0; i < len(commands) && err == nil; i++ {
		var next client.Reply
		if next, err = s.talk.Receive(); !reply.IsError() {
			reply = next
		}
	}
	return reply, err
}

// Refused reports whether a reply says that the command was not run.
func Refused(r client.Reply) bool {
	codes := []string{"READONLY", "MASTERDOWN", "LOADING", "EXECABORT", "MOVED", "TRYAGAIN", "CLUSTERDOWN"}
	return r.IsError() && slices.ContainsFunc(codes, func(code string) bool { return strings.Contains(r.Text, code) })
}
