package sorrel

import (
	"errors"
	"net"
	"strings"

	"github.com/sorreldb/sorrel/internal/server"
)

var (
	// ErrNotFound is from a method that returns one value, such as Get or LPop, when there is none.
	ErrNotFound = errors.New("sorrel: not found")
	// ErrConflict means that a transaction did nothing, because a watched key had changed.
	ErrConflict = errors.New("sorrel: a watched key has changed")
	// ErrClosed means that the DB, Conn or Subscription is closed, so that nothing was done.
	ErrClosed = errors.New("sorrel: closed")
	// ErrInterrupted means that a call was under way when its connection was closed: by Close, by CLIENT KILL or by a
	// failure of the disk. Its commands may or may not have taken effect.
	ErrInterrupted = errors.New("sorrel: closed before the reply")
	// ErrNeedsConn is from DB.Do for a command, such as SELECT, MULTI or SUBSCRIBE, that only matters to later ones.
	ErrNeedsConn = errors.New("sorrel: the command changes the state of a connection, which calls on a DB do not keep; use DB.Conn")
)

// Error is a command's error reply, in Redis's words.
type Error string

func (e Error) Error() string { return string(e) }

// Code returns the first word, such as WRONGTYPE, NOPERM or ERR.
func (e Error) Code() string {
	code, _, _ := strings.Cut(string(e), " ")
	return code
}

func publicError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, server.ErrSessionClosed), errors.Is(err, net.ErrClosed):
		return ErrClosed
	case errors.Is(err, server.ErrSessionLost):
		return ErrInterrupted
	}
	return err
}
