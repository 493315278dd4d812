package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/sorreldb/sorrel/internal/cli"
	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/cluster/importer"
)

const importUsage = `Usage: sorrel cluster import SOURCE TARGET [options]
       sorrel cluster import --abandon TARGET [options]

Copies a running Redis Cluster into an empty Sorrel cluster, and follows it until
you stop its writers and confirm. Only then does Sorrel serve. If it is stopped,
run it again, and it goes on.

SOURCE and TARGET are each where clients reach any one node: host:port, or
redis://[[user:]password@]host:port, or rediss://... for TLS. To keep passwords
off the command line, set SORREL_SOURCE_PASSWORD and SORREL_TARGET_PASSWORD.

  --dry-run              read all of the source, say what would go where, and stop
  --cut-over-file PATH   confirm by creating this file, instead of at a prompt
  --cut-over             confirm now: the writers have stopped already
  --abandon              remove what an unfinished import has brought, and serve

  --source-user NAME, --source-cacert FILE, --source-cacertdir DIR, --source-cert FILE,
  --source-key FILE, --source-sni NAME, --source-insecure
                         as for sorrel cli; and the same with --target-

docs/migrating.md has the details.
`

type importOptions struct {
	dryRun, cutOver, abandon bool
	cutOverFile              string
	source, target           client.Options
}

func parseImportOptions(args []string) (o importOptions, err error) {
	flags := flag.NewFlagSet("import", flag.ContinueOnError)
	flags.BoolVar(&o.dryRun, "dry-run", false, "")
	flags.BoolVar(&o.cutOver, "cut-over", false, "")
	flags.BoolVar(&o.abandon, "abandon", false, "")
	flags.StringVar(&o.cutOverFile, "cut-over-file", "", "")
	source, target := declareImportSide(flags, "source"), declareImportSide(flags, "target")
	clusters, err := parseAmongFlags(flags, args)
	switch confirms := o.cutOver || o.cutOverFile != ""; {
	case err != nil:
	case o.abandon && (confirms || o.dryRun) || o.cutOver && o.cutOverFile != "":
		err = errors.New("give only one of --abandon, --cut-over and --cut-over-file, and no --dry-run with --abandon")
	case o.abandon && len(clusters) == 1:
		o.target, err = target.login(clusters[0])
	case o.abandon || len(clusters) != 2:
		err = errors.New("which clusters?\n" + strings.TrimSpace(importUsage))
	default:
		if o.source, err = source.login(clusters[0]); err == nil {
			o.target, err = target.login(clusters[1])
		}
	}
	return o, err
}

// parseAmongFlags returns the arguments that are not flags, wherever they stand.
func parseAmongFlags(flags *flag.FlagSet, args []string) (others []string, err error) {
	flags.SetOutput(io.Discard)
	for err = flags.Parse(args); err == nil && flags.NArg() > 0; err = flags.Parse(flags.Args()[1:]) {
		others = append(others, flags.Arg(0))
	}
	return others, err
}

// importSide is the flags of one of the two clusters.
type importSide struct {
	name, user   string
	certificates cli.TLSOptions
}

func declareImportSide(flags *flag.FlagSet, name string) *importSide {
	side := &importSide{name: name}
	flags.StringVar(&side.user, name+"-user", "", "")
	side.certificates.Declare(flags, name+"-")
	return side
}

func (side *importSide) login(url string) (client.Options, error) {
	if !strings.Contains(url, "://") {
		url = "redis://" + url
	}
	login, err := client.ParseURL(url)
	login.User = cmp.Or(side.user, login.User)
	login.Password = cmp.Or(login.Password, os.Getenv("SORREL_"+strings.ToUpper(side.name)+"_PASSWORD"))
	switch {
	case err != nil:
	case login.Unix || login.DB != 0:
		err = errors.New("a cluster is reached over TCP, and has only database 0")
	case login.TLS != nil:
		login.TLS, err = side.certificates.Config()
	case side.certificates.NeedTLS():
		err = errors.New("certificates need rediss://, without which nothing would be encrypted")
	}
	if err != nil {
		return login, fmt.Errorf("the %s: %w", side.name, err)
	}
	return login, nil
}

// clusterImport is "sorrel cluster import".
func clusterImport(args []string, out io.Writer) error {
	o, err := parseImportOptions(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(out, importUsage)
		return nil
	} else if err != nil {
		return err
	}
	screen, err := newImportScreen(&o, out)
	if err != nil {
		return err
	}
	defer screen.clear()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	options := importer.Options{Source: o.source, Target: o.target, Notice: screen.say, Progress: screen.progress, Refused: screen.refused}
	switch {
	case o.abandon:
		if err = importer.Abandon(ctx, options); err == nil {
			screen.say("The import is abandoned. The cluster is empty, and serves.")
		}
	case o.dryRun:
		var plan importer.Plan
		if plan, err = importer.DryRun(ctx, options); err == nil {
			screen.clear()
			err = printImportPlan(out, plan)
		}
	default:
		var keys int64
		if keys, err = importer.Run(ctx, options); err == nil {
			screen.say(fmt.Sprintf("Cut over. Sorrel serves %d keys: send the clients there.", keys))
		}
	}
	return adviseIfUnfinished(err, o.target)
}

func adviseIfUnfinished(err error, target client.Options) error {
	if errors.Is(err, importer.ErrUnfinished) {
		return fmt.Errorf("%w.\nRun the same command to go on, or sorrel cluster import --abandon %s", err, target.Addr)
	}
	return err
}

func printImportPlan(out io.Writer, plan importer.Plan) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "GROUP\tSLOTS\tKEYS\tSERIALIZED")
	for _, g := range plan.Groups {
		fmt.Fprintf(table, "%s\t%d\t%d\t%.1f MB\n", g.Leader, g.Slots, g.Keys, float64(g.Bytes)/(1<<20))
	}
	fmt.Fprintf(table, "Sorrel can take all of that from %d primaries, and %d function libraries. Nothing was changed.\n", plan.Primaries, plan.Libraries)
	return table.Flush()
}
