package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/sorreldb/sorrel/internal/cluster/importer"
)

const restoreUsage = `Usage: sorrel cluster restore FILE ... TARGET [options]

Loads RDB files into an empty Sorrel cluster, which serves once it has them all.
Name one dump.rdb of each group of the old cluster. The files of a Redis Cluster,
or of one server that has only database 0, will do too.

TARGET is where clients reach any one node, as for sorrel cluster import.

  --dry-run   read and verify the files, and stop
  --partial   leave the slots empty that no file has, rather than refuse

  --target-user NAME, and the other --target- options of sorrel cluster import

docs/cluster.md has the details.
`

// clusterRestore is "sorrel cluster restore".
func clusterRestore(args []string, out io.Writer) error {
	flags := flag.NewFlagSet("restore", flag.ContinueOnError)
	dryRun, partial, target := flags.Bool("dry-run", false, ""), flags.Bool("partial", false, ""), declareImportSide(flags, "target")
	names, err := parseAmongFlags(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, err = fmt.Fprint(out, restoreUsage)
		return err
	case err != nil:
		return err
	case len(names) < 2 || !strings.Contains(names[len(names)-1], ":"):
		return errors.New("which files, and into which cluster?\n" + strings.TrimSpace(restoreUsage))
	}
	screen, last := &importScreen{out: out}, len(names)-1
	options, backup := importer.Options{Notice: screen.say}, importer.Backup{Paths: names[:last], Partial: *partial}
	if options.Target, err = target.login(names[last]); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	run, outcome := importer.Restore, "Restored %d keys, and the cluster serves."
	if *dryRun {
		run, outcome = importer.CheckRestore, "The cluster can take these %d keys. Nothing was changed."
	}
	keys, err := run(ctx, options, backup)
	if err == nil {
		screen.say(fmt.Sprintf(outcome, keys))
	}
	return adviseIfUnfinished(err, options.Target)
}
