package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/acl"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/server"
)

const (
	clientName = "sorrel-console"
	// maxLoginRequests is how many requests of one login may be under way.
	maxLoginRequests = 16
)

// A login is a browser tab that has proved who it is.
type login struct {
	peer        server.SessionOptions
	began, used time.Time     // under logins.mu
	requests    chan struct{} // holds one for each that is under way
	over        context.Context
	cancel      context.CancelFunc

	// anchor is the session that gave the password, and runs only the statistics. The login lasts while it does, so
	// whatever would disconnect a client ends the login too, and the password need not be kept.
	anchor   *server.Session
	anchorMu sync.Mutex
	// The views share one lane, and the command line has its own, where it may block, subscribe or stay in MULTI.
	views, terminal lane
}

func newLogin(peer server.SessionOptions, anchor *server.Session) *login {
	_, peer.User = anchor.Selected()
	l := &login{peer: peer, anchor: anchor, requests: make(chan struct{}, maxLoginRequests)}
	l.over, l.cancel = context.WithCancel(context.Background())
	return l
}

func (l *login) end() {
	l.cancel()
	l.anchor.Close()
	l.views.reset()
	l.terminal.reset()
}

// authenticate opens a session that has logged in. With neither user nor password it is the user that the peer's
// certificate names, or else guest, or else whoever a new client would be.
func (c *Console) authenticate(ctx context.Context, peer server.SessionOptions, guest, user, password string) (*server.Session, error) {
	given := user != "" || password != ""
	if given {
		peer.User, guest = "", ""
	}
	peer.User = cmp.Or(peer.User, guest)
	session, err := c.server.OpenSession(peer)
	if errors.Is(err, server.ErrNoSuchUser) && peer.User != guest {
		peer.User = guest
		session, err = c.server.OpenSession(peer)
	}
	if err != nil {
		return nil, refusalOf(err)
	}
	if given {
		var reply resp.Reply
		if reply, err = session.Do(ctx, "AUTH", cmp.Or(user, acl.DefaultName), password); reply.Kind == resp.KindError {
			err = failure{http.StatusUnauthorized, reply.Text}
		}
	} else if _, name := session.Selected(); name == "" {
		err = failure{http.StatusUnauthorized, "NOAUTH This server needs a user name and password."}
	}
	if err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

// permit asks whether a user may run a command. Trying it would put a refusal in ACL LOG.
func (c *Console) permit(user string, words ...string) error {
	return c.server.Instance().Permits(user, argsOf(words))
}

// introduce names a session, and keeps its browsing from making keys look used, as far as its user may.
func (c *Console) introduce(ctx context.Context, session *server.Session, browses bool) {
	_, user := session.Selected()
	commands := [][]string{{"CLIENT", "SETNAME", clientName}}
	if browses {
		commands = append(commands, []string{"CLIENT", "NO-TOUCH", "ON"})
	}
	if browses && c.config.Current().Cluster.Enabled {
		commands = append(commands, []string{"READONLY"}) // or a follower would list its keys, and show none of them
	}
	for _, words := range commands {
		if c.permit(user, words...) == nil {
			_, _ = session.Do(ctx, words...) // the next command meets the same error
		}
	}
}

// A lane is a session that is opened when it is needed, and that one request has at a time.
type lane struct {
	turn sync.Mutex

	mu      sync.Mutex
	session *server.Session
}

// current returns the session, or nil.
func (n *lane) current() *server.Session {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.session
}

func (n *lane) replace(session *server.Session) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.session != nil {
		n.session.Close()
	}
	n.session = session
}

// reset closes the session, even during a request.
func (n *lane) reset() { n.replace(nil) }

// inLane runs work on a lane's session, with a database selected.
func (c *Console) inLane(ctx context.Context, l *login, n *lane, db int, work func(*server.Session) error) error {
	n.turn.Lock()
	defer n.turn.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	session := n.current()
	if session == nil || session.Closed() {
		var err error
		if session, err = c.server.OpenSession(l.peer); err != nil {
			return refusalOf(err)
		}
		// It was opened by name alone, which holds only if the user is still the one that logged in.
		if n.replace(session); l.anchor.Closed() {
			n.reset()
			return errLoggedOut
		}
		c.introduce(ctx, session, n == &l.views)
	}
	if selected, _ := session.Selected(); selected != db {
		reply, err := session.Do(ctx, "SELECT", strconv.Itoa(db))
		if err != nil {
			return err
		}
		if selected, _ = session.Selected(); selected != db {
			n.reset() // it may have been queued
			return failure{http.StatusForbidden, reply.Text}
		}
	}
	return work(session)
}
