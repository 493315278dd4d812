package sorrel

import (
	"errors"
	"slices"
	"sync"

	"github.com/sorreldb/sorrel/internal/server"
)

// maxPooledSessions is how many sessions a DB keeps between calls. It opens more while more calls are under way.
const maxPooledSessions = 256

// pool lends each call a session of its own. It takes back only those that are as new. A core asks first for the
// session that it had last, so calls on different cores write no memory in common.
type pool struct {
	server *server.Server
	user   string
	last   sync.Pool // of *session, which may have been lent or closed since

	mu     sync.Mutex
	pooled []*session
}

func (p *pool) open() (*session, error) {
	s, err := p.server.OpenSession(server.SessionOptions{User: p.user})
	if err != nil {
		return nil, err
	}
	return &session{Session: s}, nil
}

func (p *pool) take() (*session, error) {
	if s, ok := p.last.Get().(*session); ok && s.idle.CompareAndSwap(true, false) {
		return s, nil
	}
	p.mu.Lock()
	i := slices.IndexFunc(p.pooled, func(s *session) bool { return s.idle.Load() && s.idle.CompareAndSwap(true, false) })
	if i >= 0 {
		defer p.mu.Unlock()
		return p.pooled[i], nil
	}
	p.mu.Unlock()
	return p.open()
}

// keep takes a session back, unless there are enough.
func (p *pool) keep(s *session) bool {
	if !s.pooled {
		p.mu.Lock()
		if s.pooled = len(p.pooled) < maxPooledSessions; s.pooled {
			p.pooled = append(p.pooled, s)
		}
		if p.mu.Unlock(); !s.pooled {
			return false
		}
	}
	s.idle.Store(true)
	p.last.Put(s)
	return true
}

func (p *pool) discard(s *session) {
	s.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pooled = slices.DeleteFunc(p.pooled, func(other *session) bool { return other == s })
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
			p.discard(s)
		}
	}()
	err = work(s)
	pristine = s.Pristine()
	reusable = pristine && (err == nil || !errors.Is(err, server.ErrSessionClosed))
	return pristine, err
}
