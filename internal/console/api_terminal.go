package console

import (
	"context"
	"net/http"
	"time"

	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/server"
)

const (
	// A request for pushes waits this long for the first, and then gathers more for a moment.
	pushPatience  = 20 * time.Second
	pushGathering = 50 * time.Millisecond
	maxPushes     = 1000
)

var errDisconnected = failure{http.StatusGone, "The command line's connection has closed. The next command opens a new one."}

// A line is what has been typed, and the database that the prompt showed.
type line struct {
	DB   int
	Text byteString
	// Fresh says that the page knows of no earlier command, and so expects no transaction or subscription.
	Fresh bool
}

func (c *Console) runLine(ctx context.Context, l *login, typed line) (response any, _ error) {
	args, ok := resp.SplitWords([]byte(typed.Text), nil)
	if !ok || len(args) == 0 {
		return nil, failure{http.StatusBadRequest, "A quote is left open, or is closed in the middle of a word."}
	}
	// Reconnecting unasked would run the rest of a transaction outside it.
	if session := l.terminal.current(); typed.Fresh {
		l.terminal.reset()
	} else if session == nil || session.Closed() {
		return nil, errDisconnected
	}
	err := c.inLane(ctx, l, &l.terminal, typed.DB, func(session *server.Session) error {
		reply, err := do(ctx, session, args)
		db, user := session.Selected()
		response = map[string]any{"reply": encode(reply)[0], "db": db, "user": byteString(user)}
		return err
	})
	return response, err
}

func (c *Console) pushes(ctx context.Context, l *login, _ struct{}) (any, error) {
	session := l.terminal.current()
	if session == nil {
		return nil, errDisconnected
	}
	ctx, cancel := context.WithTimeout(ctx, pushPatience)
	defer cancel()
	e, encoded := newEncoder(), []any{}
	for len(encoded) < maxPushes {
		push, err := session.Receive(ctx)
		if err != nil && ctx.Err() == nil && len(encoded) == 0 {
			return nil, errDisconnected
		}
		if err != nil {
			break
		}
		if encoded = append(encoded, e.encode(push)); len(encoded) == 1 {
			defer time.AfterFunc(pushGathering, cancel).Stop()
		}
	}
	return encoded, nil
}

func (c *Console) resetTerminal(_ context.Context, l *login, _ struct{}) (any, error) {
	l.terminal.reset()
	return true, nil
}
