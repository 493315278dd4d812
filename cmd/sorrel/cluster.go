package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/cluster/admin"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/group"
)

const clusterUsage = `Usage: sorrel cluster VERB [NODE ...] [--dry-run] [settings]

  create NODE[=WEIGHT] ...     make a cluster of empty groups; the first keeps the map
  status                       show the groups and their slots; fail if any needs attention
  add NODE[=WEIGHT] ...        bring empty groups in, and move their share of the slots to them
  remove NODE                  move a group's slots to the others, and take it out
  rebalance [NODE=WEIGHT ...]  divide the slots evenly, or by weight
  wait                         watch the moves that are under way
  cancel                       end them, and leave each slot where it is by then
  remove --lost NODE           give up a group that is gone for good, with its keys
  accept NODE                  have a group from an old backup serve what the map gives it
  import ...                   copy a Redis Cluster in; see sorrel cluster import --help
  restore FILE ... TARGET      load dump.rdb files into an empty cluster; see its --help
  local [--groups 3] [--spare 0] [--port 7001] [--dir DIR]
                               run a cluster on this machine, to try

NODE stands for a group: the host and group port of any of its nodes. A weight is 1
unless it is given, and 0 means no slots. --dry-run shows what would be done.

The settings are those of any node in the cluster, as a file or as flags: --group and
--group-secret, or on its own machine just --port.

The groups move slots by themselves, so a command may be interrupted. Run it again to
watch. docs/cluster.md has the rest.
`

// A clusterVerb takes from least to most nodes.
type clusterVerb struct {
	name        string
	least, most int
	weighs      bool
	run         func(*admin.Admin, context.Context, []admin.Named) error
}

func clusterVerbs(lost bool) []clusterVerb {
	type run = func(*admin.Admin, context.Context, []admin.Named) error
	ofNone := func(f func(*admin.Admin, context.Context) error) run {
		return func(a *admin.Admin, ctx context.Context, _ []admin.Named) error { return f(a, ctx) }
	}
	ofOne := func(f func(*admin.Admin, context.Context, admin.Named) error) run {
		return func(a *admin.Admin, ctx context.Context, names []admin.Named) error { return f(a, ctx, names[0]) }
	}
	remove := (*admin.Admin).Remove
	if lost {
		remove = (*admin.Admin).Forget
	}
	return []clusterVerb{
		{"create", 1, cluster.MaxGroups, true, (*admin.Admin).Create},
		{"status", 0, 0, false, ofNone((*admin.Admin).Status)},
		{"add", 1, cluster.MaxGroups, true, (*admin.Admin).Add},
		{"remove", 1, 1, false, ofOne(remove)},
		{"rebalance", 0, cluster.MaxGroups, true, (*admin.Admin).Rebalance},
		{"wait", 0, 0, false, ofNone((*admin.Admin).Wait)},
		{"cancel", 0, 0, false, ofNone((*admin.Admin).Cancel)},
		{"accept", 1, 1, false, ofOne((*admin.Admin).Accept)},
	}
}

// clusterWords is for completion.
func clusterWords() []string {
	words := []string{"import", "restore", "local", "--dry-run", "--partial", "--lost", "--groups", "--spare", "--abandon", "--cut-over", "--cut-over-file"}
	for _, verb := range clusterVerbs(false) {
		words = append(words, verb.name)
	}
	return words
}

// clusterCommand is "sorrel cluster ...".
func clusterCommand(args []string, out io.Writer) error {
	name := ""
	if len(args) > 0 {
		name, args = args[0], args[1:]
	}
	switch {
	case name == "import":
		return clusterImport(args, out)
	case name == "restore":
		return clusterRestore(args, out)
	case name == "local":
		return runLocalCluster(args, out)
	case name == "-h" || name == "--help" || slices.Contains(args, "--help") || slices.Contains(args, "-h"):
		_, err := fmt.Fprint(out, clusterUsage)
		return err
	}
	option := func(flag string) bool {
		before := len(args)
		args = slices.DeleteFunc(args, func(arg string) bool { return arg == flag })
		return len(args) < before
	}
	a := &admin.Admin{Out: out, DryRun: option("--dry-run")}
	verbs := clusterVerbs(name == "remove" && option("--lost"))
	i := slices.IndexFunc(verbs, func(verb clusterVerb) bool { return verb.name == name })
	if i < 0 {
		return errors.New("which cluster command?\n" + strings.TrimSpace(clusterUsage))
	}
	names, args, err := verbs[i].readNodes(args)
	if err != nil {
		return err
	}
	var seeds []string
	if name == "create" {
		for _, named := range names {
			seeds = append(seeds, named.Address)
		}
	}
	if a.Client, err = clusterClient(args, seeds); err != nil {
		return err
	}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		a.Terminal = os.Stderr
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err = verbs[i].run(a, ctx, names); err != nil && ctx.Err() != nil {
		return errors.New(`interrupted; what has been asked for goes on. The same command watches it again, and "sorrel cluster cancel" ends it`)
	}
	return err
}

// readNodes takes the nodes off the front of some arguments.
func (v clusterVerb) readNodes(args []string) (names []admin.Named, rest []string, err error) {
	isNode := func(arg string) bool {
		_, notAFile := os.Stat(arg)
		return !strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, ":=") && notAFile != nil
	}
	for ; len(args) > 0 && isNode(args[0]); args = args[1:] {
		named, err := admin.ParseNamed(args[0])
		if err != nil {
			return nil, nil, err
		}
		if named.Weighted && !v.weighs {
			return nil, nil, fmt.Errorf("%s takes no weight", v.name)
		}
		names = append(names, named)
	}
	switch {
	case len(names) < v.least:
		err = fmt.Errorf("%s needs a node's host:port, before any settings; see sorrel cluster --help", v.name)
	case len(names) > 0 && v.most == 0:
		err = fmt.Errorf("%s takes no node; --group %s says where the cluster is", v.name, names[0].Address)
	case len(names) > v.most:
		err = fmt.Errorf("%s takes at most %d of them at a time", v.name, v.most)
	}
	return names, args, err
}

// clusterClient finds the cluster through the node that some settings describe, unless there are seeds.
func clusterClient(args, seeds []string) (*cluster.Client, error) {
	settings, err := config.Load(args, os.Stdin)
	if err != nil {
		return nil, err
	}
	peers, err := group.NewClient(settings.Current())
	if err != nil {
		return nil, err
	}
	if len(seeds) == 0 {
		seeds = groupAddresses(settings.Current())
	}
	return cluster.NewClient(peers, seeds...), nil
}
