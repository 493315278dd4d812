package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/sorreldb/sorrel/internal/config"
)

// listeners is what a server listens on.
type listeners struct {
	mu     sync.Mutex
	open   []net.Listener
	tcp    []net.Listener // those of open that come from the port and bind settings
	closed bool
	// accepting counts the goroutines that may still admit a connection.
	accepting sync.WaitGroup
}

// add returns false if the server is closing.
func (ls *listeners) add(l net.Listener) bool {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.closed {
		_ = l.Close()
		return false
	}
	ls.open = append(ls.open, l)
	ls.accepting.Add(1)
	return true
}

func (ls *listeners) close(some []net.Listener) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.open = slices.DeleteFunc(ls.open, func(l net.Listener) bool { return slices.Contains(some, l) })
	for _, l := range some {
		_ = l.Close() // fails only if its owner has closed it already
	}
}

func (ls *listeners) closeAll() {
	ls.mu.Lock()
	ls.closed = true
	all := slices.Clone(ls.open)
	ls.mu.Unlock()
	ls.close(all)
	ls.accepting.Wait()
}

// Addrs returns the addresses that the server listens on.
func (s *Server) Addrs() []net.Addr {
	s.listeners.mu.Lock()
	defer s.listeners.mu.Unlock()
	var addrs []net.Addr
	for _, l := range s.listeners.open {
		addrs = append(addrs, l.Addr())
	}
	return addrs
}

// Listen binds the addresses that the settings name, and serves them in the background.
func (s *Server) Listen() error {
	cfg := s.config.Current()
	if err := s.listenTCP(cfg); err != nil {
		return err
	}
	if cfg.UnixSocket != "" {
		l, err := listenUnix(cfg)
		if err != nil {
			return fmt.Errorf("listening on unixsocket: %w", err)
		}
		s.serveInBackground(l, cfg)
	}
	if len(s.Addrs()) == 0 {
		return errors.New("configured to listen nowhere: set port and bind, or unixsocket")
	}
	s.config.OnChange(s.rebind)
	return s.Start()
}

func (s *Server) serveInBackground(l net.Listener, cfg *config.Values) {
	if err := setBacklog(l, cfg.TCPBacklog); err != nil {
		s.logger.Warn("Could not set tcp-backlog", "addr", l.Addr(), "error", err)
	}
	if s.listeners.add(l) {
		go s.accept(l) //nolint:errcheck // it ends only when l is closed
	}
}

// listenTCP binds all the addresses that are required, or none.
func (s *Server) listenTCP(cfg *config.Values) error {
	if cfg.Port == 0 {
		return nil
	}
	for _, entry := range cfg.Bind {
		host, optional := strings.CutPrefix(entry, "-")
		l, err := listenOn(host, cfg.Port)
		switch {
		case err == nil:
			s.listeners.tcp = append(s.listeners.tcp, l)
		case optional && errors.Is(err, syscall.EADDRNOTAVAIL), errors.Is(err, syscall.EAFNOSUPPORT):
			s.logger.Info("Skipped an address that this machine does not have", "bind", host)
		default:
			s.closeTCP()
			return fmt.Errorf("listening on bind %s, port %d: %w", host, cfg.Port, err)
		}
	}
	for _, l := range s.listeners.tcp {
		s.serveInBackground(l, cfg)
	}
	return nil
}

func (s *Server) closeTCP() {
	s.listeners.close(s.listeners.tcp)
	s.listeners.tcp = nil
}

func listenOn(host string, port int) (net.Listener, error) {
	network := "tcp4"
	if strings.Contains(host, ":") {
		network = "tcp6"
	}
	host = cmp.Or(map[string]string{"*": "0.0.0.0", "::*": "::"}[host], host)
	lc := net.ListenConfig{KeepAlive: -1} // tcp-keepalive is applied to each connection
	lc.SetMultipathTCP(false)
	return lc.Listen(context.Background(), network, net.JoinHostPort(host, strconv.Itoa(port)))
}

// rebind follows CONFIG SET port and bind.
func (s *Server) rebind(old, next *config.Values) error {
	if old.Port == next.Port && slices.Equal(old.Bind, next.Bind) {
		return nil
	}
	s.closeTCP()
	err := s.listenTCP(next)
	if err == nil {
		return nil
	}
	s.logger.Warn("Could not listen on the new address", "error", errors.Join(err, s.listenTCP(old)))
	if old.Port != next.Port {
		return errors.New("Unable to listen on this port. Check server logs.") //nolint:staticcheck,revive // Redis's text
	}
	return errors.New("Failed to bind to specified addresses.") //nolint:staticcheck,revive // Redis's text
}

func listenUnix(cfg *config.Values) (net.Listener, error) {
	// A server that was killed leaves its socket behind. Anything else at that path is not ours to remove.
	if info, err := os.Lstat(cfg.UnixSocket); err == nil && info.Mode().Type() == fs.ModeSocket {
		if err := os.Remove(cfg.UnixSocket); err != nil {
			return nil, err
		}
	}
	lc := net.ListenConfig{Control: func(_, _ string, socket syscall.RawConn) error {
		return restrictSocket(socket, cfg.UnixSocketPerm)
	}}
	l, err := lc.Listen(context.Background(), "unix", cfg.UnixSocket)
	if err != nil || cfg.UnixSocketPerm == 0 {
		return l, err
	}
	if err := os.Chmod(cfg.UnixSocket, cfg.UnixSocketPerm); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}
