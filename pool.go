package sorrel

import (
	"errors"
	"sync"

	"github.com/sorreldb/sorrel/internal/server"
)

// maxIdleSessions is how many sessions a DB keeps between calls. It opens more while more calls are under way.
const maxIdleSessions = 256

// pool lends each call a session of its own. It takes back only those that are as new.
type pool struct {
	server *server.Server
	user   string

	mu   sync.Mutex
	idle []*session
}

func (p *pool) open() (*session, error) {
	s, err := p.server.OpenSession(server.SessionOptions{User: p.user})
	if err != nil {
		return nil, err
	}
	return &session{Session: s}, nil
}

func (p *pool) take() (*session, error) {
	p.mu.Lock()
	last := len(p.idle) - 1
	if last < 0 {
		p.mu.Unlock()
		return p.open()
	}
	s := p.idle[last]
	p.idle[last], p.idle = nil, p.idle[:last]
	p.mu.Unlock()
	return s, nil
}

func (p *pool) keep(s *session) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == maxIdleSessions {
		return false
	}
	p.idle = append(p.idle, s)
	return true
}

// lend runs work on a session, and reports whether it left no state there. A session can be closed while it is idle, by
// CLIENT KILL or a timeout, so work that meets a closed one is tried again.
func (p *pool) lend(work func(*session) error) (pristine bool, err error) {
	for {
		s, err := p.take()
		if err != nil {
			return true, err
		}
		if pristine, err = p.lendOne(s, work); err == nil || !errors.Is(err, server.ErrSessionClosed) {
			return pristine, err
		}
	}
}

func (p *pool) lendOne(s *session, work func(*session) error) (pristine bool, err error) {
	reusable := false
	defer func() { // work may be the caller's, and panic
		if !reusable || !p.keep(s) {
			s.Close()
		}
	}()
	err = work(s)
	pristine = s.Pristine()
	reusable = pristine && (err == nil || !errors.Is(err, server.ErrSessionClosed))
	return pristine, err
}
