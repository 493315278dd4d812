package group

import (
	"context"
	"crypto/tls"
	"fmt"

	"github.com/sorreldb/sorrel/internal/sentinel"
	"github.com/sorreldb/sorrel/internal/server"
)

// openSentinel serves the Sentinel port, if there is one, until the node stops.
func (n *Node) openSentinel() error {
	cfg := n.options.Config.Current()
	if n.settings.SentinelPort == 0 {
		return nil
	}
	listeners, err := server.ListenBeside(cfg, n.settings.SentinelPort)
	if err != nil {
		return err
	}
	s := sentinel.New(sentinel.Options{Name: n.settings.SentinelName, Password: n.settings.SentinelPassword, Look: n.sentinelView})
	for _, l := range listeners {
		if cfg.Port == 0 { // clients reach the data only by TLS, and use the same here
			l = tls.NewListener(l, &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
				return n.options.Server.ClientTLS(), nil
			}})
		}
		n.running.Go(func() { s.Serve(n.ctx, l) })
	}
	n.running.Go(func() {
		_ = n.await(context.Background(), func(*view) bool { // until the node stops
			s.Review()
			return false
		})
	})
	return nil
}

func (n *Node) sentinelView() sentinel.View {
	s := n.GroupStatus()
	v := sentinel.View{Epoch: s.Term}
	for _, m := range s.Members {
		v.Nodes = append(v.Nodes, sentinel.Node{
			ID: fmt.Sprintf("%040x", m.ID), Data: m.Client, Sentinel: m.Sentinel, Self: m.ID == s.Node,
			Leads: m.ID == s.Leader && s.State != "forming", Down: !m.Reachable && m.ID != s.Leader || m.Learner,
		})
	}
	return v
}
