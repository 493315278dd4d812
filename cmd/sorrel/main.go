package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/version"
)

const usage = `Usage: sorrel [file.conf] [--setting value ...] [-]
%s       sorrel -h | --help
       sorrel -v | --version

Sorrel is a server that replaces Redis. It reads redis.conf files, and any
setting may be given as a flag, which overrides the file. A "-" reads settings
from standard input too.

Common settings:
  --port 6379              TCP port; 0 turns TCP off
  --bind 127.0.0.1 -::1    addresses; "*" is all of IPv4, a leading "-" optional
  --unixsocket PATH        listen on a Unix socket too
  --dir PATH               where the data is kept
  --appendfsync always     everysec or no reply sooner, and risk the last writes
  --logfile PATH           log to a file instead of standard output
  --loglevel notice        debug, verbose, notice, warning or nothing
  --daemonize no           yes runs in the background

Examples:
  sorrel --port 7000
  sorrel /etc/redis/redis.conf
  sorrel --save "" --appendonly no     a pure cache
  echo 'hz 50' | sorrel -

All settings are listed in docs/configuration.md.
`

func main() {
	parent := inheritParent()
	if err := run(os.Args[1:], parent); err != nil {
		parent.fail(err)
		fmt.Fprintln(os.Stderr, "sorrel:", err)
		os.Exit(1)
	}
}

func run(args []string, parent *parent) error {
	if len(args) > 0 {
		if sub, found := findSubcommand(args[0]); found {
			return sub.start(args[1:], os.Stdout)
		}
		switch args[0] {
		case "-h", "--help":
			fmt.Printf(usage, subcommandsUsage())
			return nil
		case "-v", "--version":
			fmt.Printf("Sorrel server v=%s redis=%s go=%s\n", version.Sorrel, version.Redis, runtime.Version())
			return nil
		}
	}
	var stdin bytes.Buffer // kept for a daemon, which loads the settings again
	store, err := loadSettings(args, io.TeeReader(os.Stdin, &stdin))
	if err != nil {
		return err
	}
	if err := store.Check(); err != nil {
		return err
	}
	if err := parent.checkSettings(store); err != nil {
		return err
	}
	cfg := store.Current()
	if cfg.Daemonize && parent == nil && findSupervisor(cfg.Supervised) == unsupervised {
		return daemonize(args, &stdin, store)
	}
	return serve(store, parent)
}

// loadSettings is config.Load, with a default for bind from the environment. A container's image needs one that the user's
// file can override, which a flag would not be.
func loadSettings(args []string, stdin io.Reader) (*config.Store, error) {
	store, err := config.Load(args, stdin)
	if bind := os.Getenv("SORREL_DEFAULT_BIND"); err == nil && bind != "" && !store.Given("bind") {
		err = store.Set([]config.Pair{{Name: "bind", Value: bind}})
	}
	return store, err
}
