package console

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"sync"
	"time"
)

const (
	maxLogins     = 64
	maxLoginIdle  = 30 * time.Minute
	maxLoginAge   = 12 * time.Hour
	sweepInterval = time.Minute
)

// A digest stands for a token, so that the time of a lookup tells nothing about one.
type digest [sha256.Size]byte

// logins is who has logged in.
type logins struct {
	now func() time.Time

	mu      sync.Mutex
	byToken map[digest]*login
}

func (ls *logins) add(l *login) (token string) {
	token = rand.Text()
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.endWhere(ls.isOver); len(ls.byToken) >= maxLogins {
		leastNeeded := ls.leastNeeded(l.peer.User)
		ls.endWhere(func(other *login) bool { return other == leastNeeded })
	}
	if ls.byToken == nil {
		ls.byToken = map[digest]*login{}
	}
	l.began, l.used = ls.now(), ls.now()
	ls.byToken[sha256.Sum256([]byte(token))] = l
	return token
}

// leastNeeded returns the idlest login of a user, so that no one can log all the others out, or else of anyone.
func (ls *logins) leastNeeded(user string) (found *login) {
	for _, l := range ls.byToken {
		own := l.peer.User == user
		switch {
		case found == nil, own && found.peer.User != user:
			found = l
		case own == (found.peer.User == user) && l.used.Before(found.used):
			found = l
		}
	}
	return found
}

// use returns the login that has a token, or nil.
func (ls *logins) use(token string) *login {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	l := ls.byToken[sha256.Sum256([]byte(token))]
	if l == nil {
		return nil
	}
	if ls.isOver(l) {
		ls.endWhere(ls.isOver)
		return nil
	}
	l.used = ls.now()
	return l
}

func (ls *logins) isOver(l *login) bool {
	return ls.now().Sub(l.used) > maxLoginIdle || ls.now().Sub(l.began) > maxLoginAge || l.anchor.Closed()
}

// endWhere needs mu.
func (ls *logins) endWhere(chosen func(*login) bool) {
	maps.DeleteFunc(ls.byToken, func(_ digest, l *login) bool {
		if !chosen(l) {
			return false
		}
		l.end()
		return true
	})
}

// sweep ends the logins that are over, and all of them once ctx is.
func (ls *logins) sweep(ctx context.Context) {
	tick := time.NewTicker(sweepInterval)
	defer tick.Stop()
	for ctx.Err() == nil {
		select {
		case <-tick.C:
		case <-ctx.Done():
		}
		ls.mu.Lock()
		ls.endWhere(func(l *login) bool { return ctx.Err() != nil || ls.isOver(l) })
		ls.mu.Unlock()
	}
}
