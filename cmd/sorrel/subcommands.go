package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/cli"
)

// A subcommand is something for the program to do other than serve. The usage text and completion derive from it.
type subcommand struct {
	name, syntax, summary string
	run                   func(args []string, out io.Writer) error
	// words are its own options and arguments, for completion.
	words         []string
	takesSettings bool
	// usage is the answer to --help, if the syntax and the summary are not enough. With ownsHelp, run answers.
	usage    string
	ownsHelp bool
}

func (sub subcommand) start(args []string, out io.Writer) error {
	if sub.ownsHelp || !slices.Contains(args, "--help") && !slices.Contains(args, "-h") {
		return sub.run(args, out)
	}
	_, err := io.WriteString(out, cmp.Or(sub.usage, fmt.Sprintf("Usage: sorrel %s %s\n  %s\n", sub.name, sub.syntax, sub.summary)))
	return err
}

func subcommands() []subcommand {
	return []subcommand{
		{name: "cli", run: runCLI, syntax: "[options] [command ...]", words: cli.Flags(), ownsHelp: true,
			summary: "a client, as redis-cli; see sorrel cli --help"},
		{name: "check", run: check, syntax: "[--repair] DIR|FILE [settings]", words: []string{"--repair"}, takesSettings: true,
			summary: "verify a stopped server's data, or an RDB file"},
		{name: "restore", run: restore, syntax: "FILE [settings]", takesSettings: true,
			summary: "replace a stopped server's data with an RDB file's"},
		{name: "group", run: groupCommand, syntax: "status|handover|remove|local ...", takesSettings: true, usage: groupUsage,
			words: []string{"status", "handover", "remove", "local"}, summary: "look after a group that fails over, or try one"},
		{name: "cluster", run: clusterCommand, syntax: "create|status|add|remove|...", takesSettings: true, ownsHelp: true,
			words: clusterWords(), summary: "spread the data over groups, or try that"},
		{name: "health", run: health, syntax: "[--pid N | file.conf settings]", words: []string{"--pid"}, takesSettings: true,
			summary: "succeed if the server on this machine is ready"},
		{name: "completion", run: completion, syntax: "bash|zsh|fish", words: []string{"bash", "zsh", "fish"},
			summary: "print a shell's completion script"},
	}
}

// runCLI does not return, since the client reports its own errors and has its own exit statuses.
func runCLI(args []string, out io.Writer) error {
	os.Exit(cli.Run(context.Background(), args, cli.Streams{In: os.Stdin, Out: out, Err: os.Stderr}))
	return nil
}

func findSubcommand(name string) (subcommand, bool) {
	for _, sub := range subcommands() {
		if sub.name == name {
			return sub, true
		}
	}
	return subcommand{}, false
}

func subcommandsUsage() string {
	var lines strings.Builder
	for _, sub := range subcommands() {
		fmt.Fprintf(&lines, "       sorrel %-39s %s\n", sub.name+" "+sub.syntax, sub.summary)
	}
	return lines.String()
}
