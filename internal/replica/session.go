package replica

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// maxLineBytes limits a primary's reply in the handshake.
	maxLineBytes = 4096
	// valkeyVersion is the release of Valkey whose snapshots Sorrel reads. Valkey sends a replica nothing newer than it names.
	valkeyVersion = "9.1.0"
)

// session is one connection to a primary.
type session struct {
	link   *link
	node   *Node
	ctx    context.Context
	cancel context.CancelFunc
	conn   net.Conn
	input  *bufio.Reader

	// For INFO: the time of the last read, in Unix nanoseconds, and the progress of a full copy.
	lastRead, copySize, copied atomic.Int64
}

func (s *session) run() error {
	s.link.enter(dialling, nil)
	if err := s.dial(); err != nil {
		return err
	}
	defer s.conn.Close()
	defer context.AfterFunc(s.ctx, func() { s.conn.Close() })()
	s.input = bufio.NewReaderSize(s, maxLineBytes)
	s.link.enter(shaking, nil)
	if err := s.introduce(); err != nil {
		return err
	}
	if err := s.synchronise(); err != nil {
		return err
	}
	return s.stream()
}

func (s *session) dial() (err error) {
	cfg := s.node.Config.Current()
	plain := &net.Dialer{Timeout: s.node.timeout()}
	if source := cfg.Replication.SourceAddress; source != "" {
		if plain.LocalAddr, err = net.ResolveTCPAddr("tcp", net.JoinHostPort(source, "0")); err != nil {
			return fmt.Errorf("using bind-source-addr: %w", err)
		}
	}
	dial := plain.DialContext
	if cfg.Replication.TLS {
		secure := tls.Dialer{NetDialer: plain}
		if secure.Config, err = s.node.Host.PrimaryTLS(); err != nil {
			return err
		}
		dial = secure.DialContext
	}
	s.conn, err = dial(s.ctx, "tcp", s.link.primary.String())
	return err
}

// Read reads from the primary, which may be silent for repl-timeout.
func (s *session) Read(p []byte) (int, error) {
	_ = s.conn.SetReadDeadline(time.Now().Add(s.node.timeout())) // the read fails too
	n, err := s.conn.Read(p)
	if n > 0 {
		s.lastRead.Store(time.Now().UnixNano())
	}
	return n, err
}

func (s *session) write(data []byte) error {
	_ = s.conn.SetWriteDeadline(time.Now().Add(s.node.timeout())) // the write fails too
	_, err := s.conn.Write(data)
	return err
}

// line returns the next that is not empty. Those are a sign of life.
func (s *session) line() (string, error) {
	for {
		line, err := s.input.ReadSlice('\n')
		if err != nil {
			return "", fmt.Errorf("reading the primary's reply: %w", err)
		}
		if text := strings.TrimRight(string(line), "\r\n"); text != "" {
			return text, nil
		}
	}
}

// ask returns a reply of one line, with its type's marker.
func (s *session) ask(words ...string) (string, error) {
	if err := s.write(appendWords(nil, words...)); err != nil {
		return "", err
	}
	return s.line()
}

func (s *session) introduce() error {
	cfg := s.node.Config.Current()
	r := &cfg.Replication
	if r.Password != "" {
		login := []string{"AUTH", r.User, r.Password}
		if r.User == "" {
			login = []string{"AUTH", r.Password}
		}
		// An error can quote the request, so only its first word is shown.
		if reply, err := s.ask(login...); err != nil {
			return err
		} else if code, _, _ := strings.Cut(reply[1:], " "); reply[0] != '+' {
			return fmt.Errorf("the primary answers masteruser and masterauth with %.20s", code)
		}
	}
	port := cfg.Port
	if r.TLS {
		port = cmp.Or(cfg.TLSPort, port)
	}
	options := [][]string{
		{"REPLCONF", "listening-port", strconv.Itoa(cmp.Or(r.AnnouncePort, port))},
		{"REPLCONF", "capa", "eof", "capa", "psync2"},
		{"REPLCONF", "version", valkeyVersion},
	}
	if r.AnnounceIP != "" {
		options = append(options, []string{"REPLCONF", "ip-address", r.AnnounceIP})
	}
	for _, option := range options {
		// A primary need not know them all, and any other complaint it will repeat to PSYNC.
		if _, err := s.ask(option...); err != nil {
			return err
		}
	}
	return nil
}

// synchronise brings the data to the offset from which the primary will send its stream.
func (s *session) synchronise() error {
	n, request := s.node, []string{"PSYNC", "?", "-1"}
	n.mu.Lock()
	resumable := n.backlog.open
	if resumable {
		request = []string{"PSYNC", n.history.id, strconv.FormatInt(n.backlog.end+1, 10)}
	}
	if n.mu.Unlock(); s.link.failover != nil {
		request = append(request, "FAILOVER")
	}
	reply, err := s.ask(request...)
	if err != nil {
		return err
	}
	answer, err := parseAnswer(reply)
	if err != nil {
		return err
	}
	n.finish(s.link.failover)
	if s.link.failover = nil; answer.full {
		return s.takeCopy(answer)
	} else if !resumable {
		return errors.New("the primary offers to resume, which was not asked")
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if s.ctx.Err() == nil && answer.id != "" && answer.id != n.history.id {
		n.fork(answer.id)
	}
	n.Logger.Info("Resumed the primary's stream", "primary", s.link.primary.String(), "offset", n.backlog.end)
	return s.ctx.Err()
}

// answer is a primary's to PSYNC.
type answer struct {
	full   bool
	id     string
	offset int64
}

func parseAnswer(reply string) (a answer, err error) {
	switch words := strings.Split(reply, " "); {
	case words[0] == "+CONTINUE" && len(words) == 1:
		return a, nil
	case words[0] == "+CONTINUE" && isID(words[1]):
		return answer{id: words[1]}, nil
	case words[0] == "+FULLRESYNC" && len(words) > 2 && isID(words[1]):
		// 62 bits leave room for the offset to grow.
		if offset, err := strconv.ParseUint(words[2], 10, 62); err == nil {
			return answer{true, words[1], int64(offset)}, nil
		}
	}
	return a, fmt.Errorf("the primary answers PSYNC with %.200q", reply)
}

func isID(text string) bool {
	return len(text) == idLength && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}
