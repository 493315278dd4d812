package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
)

func infoCommands() []Command {
	return []Command{
		{Run: onServer(info), WholeKeyspace: true, Spec: spec.Spec{Name: "info", Arity: -1, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "1.0.0",
			ACL: spec.CatDangerous, Tips: "nondeterministic_output request_policy:all_shards response_policy:special",
			Syntax:  "[section...]",
			Summary: "Report the server's state and statistics.", Complexity: "O(N) in the clients and the databases in use"}},
	}
}

// infoSection is one part of INFO. A field that has no true value in Sorrel is left out.
type infoSection struct {
	title string
	write func(*infoReport)
	// extra keeps it out of the default selection.
	extra bool
}

func infoSections() []infoSection {
	return []infoSection{
		{title: "Server", write: (*infoReport).server},
		{title: "Clients", write: (*infoReport).clients},
		{title: "Memory", write: (*infoReport).memory},
		{title: "Persistence", write: (*infoReport).persistence},
		{title: "Threads", write: (*infoReport).threads},
		{title: "Stats", write: (*infoReport).stats},
		{title: "Replication", write: (*infoReport).replication},
		{title: "CPU", write: (*infoReport).cpu},
		{title: "Hotkeys", write: (*infoReport).hotKeys},
		{title: "Modules", write: func(*infoReport) {}},
		{title: "Commandstats", write: (*infoReport).commandStats, extra: true},
		{title: "Errorstats", write: (*infoReport).errorStats},
		{title: "Latencystats", write: (*infoReport).latencyStats, extra: true},
		{title: "Cluster", write: (*infoReport).cluster},
		{title: "Keyspace", write: (*infoReport).keyspace},
	}
}

func (s infoSection) selectedBy(names [][]byte) bool {
	own := strings.ToLower(s.title)
	return len(names) == 0 && !s.extra || slices.ContainsFunc(names, func(name []byte) bool {
		return handler.Is(name, own) || handler.Is(name, "all") || handler.Is(name, "everything") || handler.Is(name, "default") && !s.extra
	})
}

func info(c *Call) error {
	// Leaving also ends the loop's batch, which publishes the statistics of the commands before this one.
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	r := infoReport{call: c, in: c.Instance()}
	for _, section := range infoSections() {
		if !section.selectedBy(c.Args[1:]) {
			continue
		}
		if r.text.Len() > 0 {
			r.line("")
		}
		r.line("# %s", section.title)
		section.write(&r)
	}
	c.Reply.Text(r.text.String())
	return nil
}

// infoReport is the text of INFO, as it is being written.
type infoReport struct {
	call *Call
	in   *Instance
	text strings.Builder
}

func (r *infoReport) line(format string, args ...any) {
	fmt.Fprintf(&r.text, format, args...)
	r.text.WriteString("\r\n")
}

func (r *infoReport) field(name string, value any) { r.line("%s:%v", name, value) }

func (r *infoReport) decimal(name string, value float64) { r.line("%s:%.2f", name, value) }

// zero writes the counts of things that never happen in Sorrel, but that monitoring tools expect.
func (r *infoReport) zero(names ...string) {
	for _, name := range names {
		r.field(name, 0)
	}
}

func oneIf(set bool) int {
	if set {
		return 1
	}
	return 0
}
