package sorrel

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
)

// Options configures a DB. The zero value is an empty one in memory.
type Options struct {
	// Dir is where the data is kept, and is created if need be. By default a write returns only once it is on the disk.
	// Without a Dir, no data is read from a file or written to one.
	Dir string
	// Settings are the server's, by the names and in the forms of CONFIG SET: {"maxmemory": "1gb"}. The DB listens by
	// itself only if they have a port, a tls-port or a unixsocket.
	Settings map[string]string
	// User is the ACL user that the DB's methods act as, without a password. It defaults to "default".
	User string
	// Logger takes the server's log. By default there is none.
	Logger *slog.Logger
	// Now is the clock that keys expire by. It defaults to time.Now.
	Now func() time.Time
}

var errNoDir = errors.New("the database was opened without a directory")

func (o Options) load() (*config.Store, error) {
	args := []string{"--port", "0"}
	if o.Dir == "" {
		args = append(args, "--save", "", "--appendonly", "no")
	}
	for _, name := range slices.Sorted(maps.Keys(o.Settings)) {
		switch strings.ToLower(name) {
		case "dir":
			return nil, errors.New("the setting dir is given as Options.Dir")
		case "logfile", "loglevel":
			return nil, fmt.Errorf("the setting %s is replaced by Options.Logger", name)
		case "daemonize", "supervised", "pidfile":
			return nil, fmt.Errorf("the setting %s concerns the process, which a library leaves alone", name)
		case "group", "group-port", "http-port":
			return nil, fmt.Errorf("the setting %s needs the sorrel program, and not the library", name)
		}
		args = append(args, "--"+name, o.Settings[name])
	}
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	// This comes last, since a value of "-" would there be taken to mean standard input.
	store, err := config.Load(append(args, "--dir", dir), nil)
	if err != nil {
		return nil, err
	}
	if o.Dir != "" {
		return store, os.MkdirAll(o.Dir, 0o700)
	}
	store.OnChange(refusePersistence)
	return store, refusePersistence(nil, store.Current())
}

func refusePersistence(_, next *config.Values) error {
	if next.AppendOnly || len(next.Save) > 0 {
		return fmt.Errorf("appendonly and save need somewhere to write, and %w", errNoDir)
	}
	return nil
}
