package server

import (
	"errors"
	"net"
	"syscall"
	"time"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	// acceptPause is the wait after a failed accept, which mostly means that file descriptors have run out.
	acceptPause = 100 * time.Millisecond
	// refusalTimeout bounds the write of an error to a client that is not admitted.
	refusalTimeout = time.Second
)

// Serve accepts connections from l until it or the server is closed, and then returns net.ErrClosed.
func (s *Server) Serve(l net.Listener) error {
	if err := s.Start(); err != nil {
		return err
	}
	if !s.listeners.add(l) {
		return net.ErrClosed
	}
	return s.accept(l, s.admitPlain)
}

func (s *Server) accept(l net.Listener, admit func(net.Conn)) error {
	defer s.listeners.accepting.Done()
	if <-s.started; s.startErr != nil {
		return s.startErr
	}
	for failing := false; ; {
		socket, err := l.Accept()
		if err == nil {
			failing = false
			admit(socket)
			continue
		}
		if _, passing := errors.AsType[syscall.Errno](err); !passing {
			return err
		}
		if !failing {
			s.logger.Warn("Could not accept a connection", "error", err)
		}
		failing = true
		time.Sleep(acceptPause)
	}
}

func (s *Server) admitPlain(socket net.Conn) { s.admit(socket, nil) }

// admit gives a connection to a driver. secure is nil unless it has had a TLS handshake.
func (s *Server) admit(socket net.Conn, secure *tlsLayer) {
	peer, carrier := describe(socket), socket
	if secure != nil {
		if carrier = secure.Conn; s.config.Current().TLS.AuthClientsUser == "CN" {
			peer.CertifiedUser = secure.commonName()
		}
	}
	if tcp, ok := socket.(*net.TCPConn); ok {
		idle := time.Duration(s.config.Current().TCPKeepalive) * time.Second
		// This fails only if the connection already has, which its first read reports.
		_ = tcp.SetKeepAliveConfig(net.KeepAliveConfig{Enable: idle > 0, Idle: idle, Interval: max(idle/3, time.Second), Count: 3})
	}
	c := &conn{server: s, lastActive: s.instance.Uptime(), holds: holds{losses: len(s.room.knownLosses())}}
	// Others can see the client, and kill it, before its driver has it.
	started := make(chan struct{})
	defer close(started)
	peer.Kill = func() {
		go func() {
			<-started
			c.home.post(c, func(t *turn) { t.failed(c) })
		}()
	}
	peer.Wake = func() {
		select {
		case <-started:
			c.home.wake(c)
		default:
			go func() {
				<-started
				c.home.wake(c)
			}()
		}
	}
	loop, fd := s.loops.take(socket)
	peer.FD = fd
	var err error
	if c.client, err = s.instance.Connect(peer); err != nil {
		closeFD(fd)
		go refuse(carrier, err)
		return
	}
	s.conns.Add(1)
	if loop == nil {
		serveOnNet(c, carrier)
		return
	}
	_ = socket.Close() // the loop has its own descriptor
	if c.tls = secure; secure != nil {
		secure.wire.pool = &s.buffers
	}
	loop.adopt(c, fd)
}

func describe(socket net.Conn) command.Peer {
	if _, inProcess := socket.(pipe); inProcess {
		return command.Peer{Addr: inProcessAddr, LocalAddr: inProcessAddr, Local: true}
	}
	peer := command.Peer{Addr: socket.RemoteAddr().String(), LocalAddr: socket.LocalAddr().String()}
	switch remote := socket.RemoteAddr().(type) {
	case *net.TCPAddr:
		peer.Local = remote.IP.IsLoopback()
	case *net.UnixAddr:
		peer.LocalAddr += ":0"
		peer.Addr, peer.Unix, peer.Local = peer.LocalAddr, true, true
	}
	return peer
}

func refuse(socket net.Conn, reason error) {
	var reply resp.Writer
	reply.Error(reason.Error())
	// The client is being turned away, so there is no one to tell of a failure.
	_ = socket.SetWriteDeadline(time.Now().Add(refusalTimeout))
	_, _ = socket.Write(reply.Buf)
	_ = socket.Close()
}
