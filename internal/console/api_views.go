package console

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/server"
)

const (
	maxBatchCommands = 1000
	// viewTimeout ends a wait, as in CLIENT PAUSE, that would hold up the other views.
	viewTimeout = 15 * time.Second
)

var (
	errBadBatch = failure{http.StatusBadRequest, "A request has up to 1,000 commands, none of them empty."}
	errChanged  = failure{http.StatusConflict, "The key has changed meanwhile, so nothing was done. Refresh it and try again."}
)

// readStats runs INFO and LATENCY HISTOGRAM. One that the user may not run gets its refusal without being tried.
func (c *Console) readStats(ctx context.Context, session *server.Session) (info, histograms resp.Reply, err error) {
	_, user := session.Selected()
	try := func(words ...string) (resp.Reply, error) {
		if refusal := c.permit(user, words...); refusal != nil {
			_, err := session.Run(ctx, nil, nil) // it still counts as activity for the timeout setting
			return resp.Reply{Kind: resp.KindError, Text: refusal.Error()}, err
		}
		return session.Do(ctx, words...)
	}
	if info, err = try("INFO", "ALL"); err == nil {
		histograms, err = try("LATENCY", "HISTOGRAM")
	}
	return info, histograms, err
}

func (c *Console) stats(ctx context.Context, l *login, _ struct{}) (any, error) {
	l.anchorMu.Lock()
	defer l.anchorMu.Unlock()
	info, histograms, err := c.readStats(ctx, l.anchor)
	return encode(info, histograms), err
}

// A batch is commands for one database.
type batch struct {
	DB       int
	Commands [][]byteString
	// Provided makes them a transaction, which runs only if a read of a key still gives what the page has shown.
	Provided *condition
}

type condition struct {
	Key, Gives byteString
	Read       []byteString
}

func (b batch) valid() bool {
	return len(b.Commands) <= maxBatchCommands && (b.Provided == nil || len(b.Provided.Read) > 0) &&
		!slices.ContainsFunc(b.Commands, func(words []byteString) bool { return len(words) == 0 })
}

// refusals tells the page which controls to offer.
func (c *Console) refusals(_ context.Context, l *login, b batch) (any, error) {
	if !b.valid() {
		return nil, errBadBatch
	}
	reasons := make([]byteString, len(b.Commands))
	for i, words := range b.Commands {
		if err := c.server.Instance().Permits(l.peer.User, argsOf(words)); err != nil {
			reasons[i] = byteString(err.Error())
		}
	}
	return reasons, nil
}

func (c *Console) run(ctx context.Context, l *login, b batch) (any, error) {
	if !b.valid() {
		return nil, errBadBatch
	}
	ctx, cancel := context.WithTimeout(ctx, viewTimeout)
	defer cancel()
	var encoded []any
	err := c.inLane(ctx, l, &l.views, b.DB, func(session *server.Session) (err error) {
		if b.Provided == nil {
			encoded, err = runEach(ctx, session, b.Commands)
		} else if encoded, err = runProvided(ctx, session, b); err != nil {
			l.views.reset() // it may be left watching, or in MULTI
		}
		return err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = failure{http.StatusGatewayTimeout, "The server has kept this request waiting for too long. It may be paused."}
	}
	return encoded, err
}

// runEach holds only one whole reply at a time.
func runEach(ctx context.Context, session *server.Session, commands [][]byteString) ([]any, error) {
	e, encoded := newEncoder(), []any{}
	for _, words := range commands {
		reply, err := do(ctx, session, argsOf(words))
		if err != nil {
			return nil, err
		}
		encoded = append(encoded, e.encode(reply))
	}
	return encoded, nil
}

func runProvided(ctx context.Context, session *server.Session, b batch) (_ []any, err error) {
	step := func(words ...byteString) (reply resp.Reply) {
		if err != nil {
			return reply
		}
		if reply, err = do(ctx, session, argsOf(words)); reply.Kind == resp.KindError {
			err = failure{http.StatusConflict, reply.Text}
		}
		return reply
	}
	step("WATCH", b.Provided.Key)
	if now := step(b.Provided.Read...); err == nil && (now.Kind != resp.KindBulk || now.Text != string(b.Provided.Gives)) {
		return nil, errChanged
	}
	step("MULTI")
	for _, words := range b.Commands {
		step(words...)
	}
	results := step("EXEC")
	if err == nil && results.Kind == resp.KindNull {
		return nil, errChanged
	}
	return encode(results.Items...), err
}

func do(ctx context.Context, session *server.Session, args [][]byte) (resp.Reply, error) {
	var reply [1]resp.Reply
	_, err := session.Run(ctx, [][][]byte{args}, reply[:])
	return reply[0], err
}
