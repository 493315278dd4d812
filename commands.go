package sorrel

import (
	"cmp"
	"context"
	"slices"
)

// Commands is what a [DB] and a [Conn] can both do. A method with the name of a command is that command, and an error
// reply becomes an [Error].
//
// An argument of type any may be a string, bytes, a number or a bool, which is 1 or 0. A []string stands for its elements.
type Commands struct {
	// One of these is set.
	pool *pool
	conn *Conn
}

// Command is a command's name, and then its arguments.
type Command []any

// with runs work on a session. forgot means that it left state there which later calls will not see.
func (c Commands) with(ctx context.Context, work func(*session) error) (forgot bool, err error) {
	if c.conn != nil {
		return false, publicError(c.conn.lend(ctx, work))
	}
	pristine, err := c.pool.lend(work)
	return !pristine, publicError(err)
}

// Do runs any command. A null is a reply like any other.
func (c Commands) Do(ctx context.Context, args ...any) (reply Reply, err error) {
	forgot, err := c.with(ctx, func(s *session) (err error) {
		reply, err = s.do(ctx, args...)
		return err
	})
	switch {
	case err != nil:
		return Reply{}, err
	case forgot:
		return Reply{}, ErrNeedsConn
	}
	return reply, reply.Err()
}

// Batch runs commands in order, as a pipeline does. Other clients' commands may come between them, and one that fails does
// not stop the rest. They share one wait for the disk, which makes a batch the fast way to write much.
//
// The error is that of the first command to fail, and [Reply.Err] has each one's. If ctx ends first, the error is that, and
// there are replies only for the commands that have run.
func (c Commands) Batch(ctx context.Context, commands ...Command) (replies []Reply, err error) {
	_, err = c.with(ctx, func(s *session) (err error) {
		replies, err = s.batch(ctx, commands)
		return err
	})
	return replies, cmp.Or(err, firstError(replies))
}

// Transaction runs commands as one, with MULTI and EXEC. If one is refused outright, none runs and there are no replies.
// As in Redis, one that fails while running does not undo or stop the others: the error is then as from Batch.
func (c Commands) Transaction(ctx context.Context, commands ...Command) (replies []Reply, err error) {
	_, err = c.with(ctx, func(s *session) (err error) {
		replies, err = s.transaction(ctx, commands)
		return err
	})
	return replies, cmp.Or(err, firstError(replies))
}

func (s *session) transaction(ctx context.Context, commands []Command) ([]Reply, error) {
	// By itself, since if it were refused the commands would run one by one.
	if reply, err := s.do(ctx, "MULTI"); err != nil || reply.Err() != nil {
		return nil, cmp.Or(err, reply.Err())
	}
	replies, err := s.batch(ctx, append(slices.Clip(commands), Command{"EXEC"}))
	if err != nil {
		_, _ = s.do(context.WithoutCancel(ctx), "DISCARD") // fails only if the session is closed, which discards too
		return nil, err
	}
	switch outcome := replies[len(commands)]; {
	case outcome.Err() != nil:
		return nil, firstError(replies)
	case outcome.IsNull():
		return nil, ErrConflict
	default:
		return outcome.Items(), nil
	}
}

func firstError(replies []Reply) error {
	for _, reply := range replies {
		if err := reply.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Eval runs a Lua script, which finds keys in KEYS and args in ARGV. A script is compiled only the first time.
func (c Commands) Eval(ctx context.Context, script string, keys []string, args ...any) (Reply, error) {
	return c.Do(ctx, append([]any{"EVAL", script, len(keys), keys}, args...)...)
}
