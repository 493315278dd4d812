package sorrel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/sorreldb/sorrel/internal/acl"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/server"
)

// DB is a running server. Its [Commands] act on database 0, and calls share no state.
type DB struct {
	Commands
	server *server.Server
	pool   pool

	done     chan struct{}
	closeErr error // set before done is closed
}

// Open starts a server, and returns once its data is loaded.
func Open(o Options) (*DB, error) {
	db, err := open(o)
	if err != nil {
		return nil, fmt.Errorf("sorrel: %w", err)
	}
	return db, nil
}

func open(o Options) (*DB, error) {
	settings, err := o.load()
	if err != nil {
		return nil, err
	}
	options := server.Options{Config: settings, Logger: cmp.Or(o.Logger, slog.New(slog.DiscardHandler)), Now: o.Now, Embedded: true}
	if o.Dir == "" {
		options.Disk.Files = noFiles{}
	}
	for _, notice := range settings.Notices() {
		options.Logger.Warn(notice)
	}
	srv, err := server.New(options)
	if err != nil {
		return nil, err
	}
	db := &DB{server: srv, pool: pool{server: srv, user: cmp.Or(o.User, acl.DefaultName)}, done: make(chan struct{})}
	db.Commands.pool = &db.pool
	if err := db.start(settings.Current()); err != nil {
		return nil, errors.Join(err, srv.Close())
	}
	go func() {
		<-srv.ShutdownRequested()
		db.closeErr = errors.Join(srv.Failure(), srv.Close())
		close(db.done)
	}()
	return db, nil
}

func (db *DB) start(cfg *config.Values) error {
	if cfg.Port != 0 || cfg.TLSPort != 0 || cfg.UnixSocket != "" {
		if err := db.server.Listen(); err != nil {
			return err
		}
	}
	// This starts the server, and shows that the user exists.
	s, err := db.pool.open()
	if err != nil {
		return err
	}
	s.Close()
	return db.server.AwaitLoaded(context.Background())
}

// Close lets running commands finish, ends blocked ones, disconnects all clients, completes the files and frees the data.
// It may be called more than once.
func (db *DB) Close() error {
	db.server.RequestShutdown()
	<-db.done
	return db.closeErr
}

// Done is closed once the DB is: by Close, by a client's SHUTDOWN, or because its disk has failed and the data cannot be
// loaded again. Close then returns the reason.
func (db *DB) Done() <-chan struct{} { return db.done }

// Serve answers Redis clients on l until that or the DB is closed, and then returns nil. It always closes l. The clients
// log in as they would to any server, and protected mode refuses those from other machines while there is no password.
func (db *DB) Serve(l net.Listener) error {
	defer l.Close()
	if err := db.server.Serve(l); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// Dial returns a connection for a Redis client in the same process, which needs no socket. It ignores its arguments, and
// has them so as to be go-redis's Dialer:
//
//	client := redis.NewClient(&redis.Options{Dialer: db.Dial})
func (db *DB) Dial(_ context.Context, _, _ string) (net.Conn, error) {
	conn, err := db.server.Dial()
	return conn, publicError(err)
}
