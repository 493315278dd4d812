package console

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/server"
)

// MaxConnections is how many HTTP connections may be open at once.
const MaxConnections = 256

func wantsTLS(cfg *config.Values) bool {
	return cfg.HTTP.TLS == "yes" || cfg.HTTP.TLS == "auto" && cfg.Port == 0 && cfg.TLSPort != 0
}

// listen replaces the listeners. Connections that are open stay so.
func (c *Console) listen(cfg *config.Values) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.listeners {
		_ = l.Close() // fails only if it is closed already
	}
	if c.listeners = nil; c.closed {
		return nil
	}
	if wantsTLS(cfg) && c.server.ClientTLS() == nil {
		return errors.New("http-tls needs a tls-port, whose certificate it shares")
	}
	if c.listeners, err = server.ListenBeside(cfg, cfg.HTTP.Port); err != nil {
		return fmt.Errorf("serving http-port: %w", err)
	}
	for _, l := range c.listeners {
		scheme := "http://"
		if wantsTLS(cfg) {
			// The server's own settings, so that a client certificate is needed here if it is there.
			current := func(*tls.ClientHelloInfo) (*tls.Config, error) { return c.server.ClientTLS(), nil }
			scheme, l = "https://", tls.NewListener(l, &tls.Config{GetConfigForClient: current})
		}
		c.logger.Info("Serving HTTP", "url", scheme+l.Addr().String(), "console", cfg.HTTP.Console)
		c.background.Go(func() { _ = c.http.Serve(l) }) // it ends when l is closed
	}
	return nil
}

// rebind follows CONFIG SET, so that narrowing the server's addresses, or turning plain TCP off, covers HTTP too.
func (c *Console) rebind(old, next *config.Values) error {
	if slices.Equal(old.Bind, next.Bind) && wantsTLS(old) == wantsTLS(next) {
		return nil
	}
	if err := c.listen(next); err != nil {
		c.logger.Warn("Could not serve HTTP on the new address", "error", errors.Join(err, c.listen(old)))
		return config.Refusal("Failed to bind to specified addresses.")
	}
	return nil
}

func (c *Console) count(conn net.Conn, state http.ConnState) {
	switch {
	case state == http.StateClosed:
		c.connections.Add(-1)
	case state == http.StateNew && c.connections.Add(1) > MaxConnections:
		_ = conn.Close() // its goroutine finds that out
	}
}
