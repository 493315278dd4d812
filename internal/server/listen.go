package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/sorreldb/sorrel/internal/config"
)

// listeners is what a server listens on.
type listeners struct {
	mu     sync.Mutex
	open   []net.Listener
	tcp    []net.Listener // those of open that come from the port, tls-port and bind settings
	closed bool
	// accepting counts the goroutines that may still admit a connection.
	accepting sync.WaitGroup

	tls atomic.Pointer[tls.Config]
	// serving ends the handshakes under way when the server closes.
	serving     context.Context
	stopServing context.CancelFunc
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
	ls.stopServing()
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
	if err := s.useTLS(cfg); err != nil {
		return err
	}
	if err := s.listenTCP(cfg); err != nil {
		return err
	}
	if cfg.UnixSocket != "" {
		l, err := listenUnix(cfg)
		if err != nil {
			return fmt.Errorf("listening on unixsocket: %w", err)
		}
		s.serveInBackground(l, cfg, s.admitPlain)
	}
	if len(s.Addrs()) == 0 {
		return errors.New("configured to listen nowhere: set port or tls-port and bind, or unixsocket")
	}
	s.config.OnChange(s.reloadTLS)
	s.config.OnChange(s.rebind)
	return s.Start()
}

func (s *Server) serveInBackground(l net.Listener, cfg *config.Values, admit func(net.Conn)) {
	if err := setBacklog(l, cfg.TCPBacklog); err != nil {
		s.logger.Warn("Could not set tcp-backlog", "addr", l.Addr(), "error", err)
	}
	if s.listeners.add(l) {
		go s.accept(l, admit) //nolint:errcheck // it ends only when l is closed
	}
}

// listenTCP binds all the addresses that are required, or none.
func (s *Server) listenTCP(cfg *config.Values) error {
	var admits []func(net.Conn)
	for _, port := range []struct {
		number int
		admit  func(net.Conn)
	}{{cfg.Port, s.admitPlain}, {cfg.TLSPort, s.shakeHands}} {
		if port.number == 0 {
			continue
		}
		open, absent, err := listenOnEach(cfg.Bind, port.number)
		if err != nil {
			s.closeTCP()
			return err
		}
		for _, host := range absent {
			s.logger.Info("Skipped an address that this machine does not have", "bind", host)
		}
		for _, l := range open {
			s.listeners.tcp, admits = append(s.listeners.tcp, l), append(admits, port.admit)
		}
	}
	for i, l := range s.listeners.tcp {
		s.serveInBackground(l, cfg, admits[i])
	}
	return nil
}

func (s *Server) closeTCP() {
	s.listeners.close(s.listeners.tcp)
	s.listeners.tcp = nil
}

// listenOnEach binds a port on all the addresses or none, but for those that the machine lacks and may be skipped.
func listenOnEach(bind []string, port int) (open []net.Listener, absent []string, _ error) {
	for _, entry := range bind {
		host, optional := strings.CutPrefix(entry, "-")
		switch l, err := listenOn(host, port); {
		case err == nil:
			open = append(open, l)
		case optional && errors.Is(err, syscall.EADDRNOTAVAIL) || errors.Is(err, syscall.EAFNOSUPPORT):
			absent = append(absent, host)
		default:
			for _, l := range open {
				_ = l.Close() // the first error is the one to report
			}
			return nil, nil, fmt.Errorf("listening on bind %s, port %d: %w", host, port, err)
		}
	}
	return open, absent, nil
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

// useTLS reads the certificates for the connections that come from now on.
func (s *Server) useTLS(cfg *config.Values) error {
	loaded, err := loadTLS(cfg)
	if loaded != nil && err == nil {
		s.listeners.tls.Store(loaded)
	}
	return err
}

// reloadTLS follows CONFIG SET of the tls-* settings.
func (s *Server) reloadTLS(old, next *config.Values) error {
	if old.TLS == next.TLS && old.TLSPort == next.TLSPort {
		return nil
	}
	if err := s.useTLS(next); err != nil {
		s.logger.Warn("Could not change the TLS configuration", "error", err)
		return config.Refusal("Unable to update TLS configuration. Check server logs.")
	}
	return nil
}

// rebind follows CONFIG SET port, tls-port and bind.
func (s *Server) rebind(old, next *config.Values) error {
	samePorts := old.Port == next.Port && old.TLSPort == next.TLSPort
	if samePorts && slices.Equal(old.Bind, next.Bind) {
		return nil
	}
	s.closeTCP()
	err := s.listenTCP(next)
	if err == nil {
		return nil
	}
	s.logger.Warn("Could not listen on the new address", "error", errors.Join(err, s.listenTCP(old)))
	if !samePorts {
		return config.Refusal("Unable to listen on this port. Check server logs.")
	}
	return config.Refusal("Failed to bind to specified addresses.")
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
