package command

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/jobs"
)

const errNoSuchJob handler.Error = "ERR no such job"

// sorrelCommands are those that Redis lacks. They share one name, so that none can clash with a later Redis.
func sorrelCommands() []Command {
	const starts, reads, since = spec.NoScript | spec.NoMulti, spec.CatKeyspace | spec.CatRead, "8.8.0"
	const follows = spec.NoScript | spec.Loading | spec.Stale
	const walks = "O(1) to start, then O(N) in the keys of the database"
	return []Command{
		{Spec: spec.Spec{Name: "sorrel", Arity: -2, Group: spec.Server, Since: since,
			Summary: "Run Sorrel's own commands, which Redis lacks."}, Subcommands: append([]Command{
			{Run: onServer(startDeletion), Spec: spec.Spec{Name: "sorrel|delete", Arity: -3, Flags: spec.Write | starts, Group: spec.Server, Since: since,
				ACL: spec.CatKeyspace | spec.CatDangerous, Syntax: "pattern:pattern [DRYRUN]",
				Summary: "Start a job that deletes the keys that match a pattern.", Complexity: walks}},
			{Run: onServer(startBigKeys), Spec: spec.Spec{Name: "sorrel|bigkeys", Arity: -2, Flags: spec.ReadOnly | starts, Group: spec.Server, Since: since,
				ACL: reads, Syntax: "[MATCH pattern:pattern] [COUNT count:int]",
				Summary: "Start a job that finds the biggest keys of each type.", Complexity: walks}},
			{Run: onServer(startPrefixes), Spec: spec.Spec{Name: "sorrel|prefixes", Arity: -2, Flags: spec.ReadOnly | starts, Group: spec.Server, Since: since,
				ACL: reads, Syntax: "[MATCH pattern:pattern] [COUNT count:int] [SEPARATOR separator] [DEPTH depth:int]",
				Summary: "Start a job that adds up memory by the keys' prefixes.", Complexity: walks}},
			{Run: onServer(describeJob), Spec: spec.Spec{Name: "sorrel|job", Arity: 3, Flags: follows, Group: spec.Server, Since: since,
				ACL: reads, Tips: "nondeterministic_output", Syntax: "id:int",
				Summary: "Get a job's progress, and its findings so far.", Complexity: "O(N) in the findings"}},
			{Run: onServer(listJobs), Spec: spec.Spec{Name: "sorrel|jobs", Arity: 2, Flags: follows, Group: spec.Server, Since: since,
				ACL: reads, Tips: "nondeterministic_output",
				Summary: "List the running and recent jobs, the newest first.", Complexity: "O(N) in the jobs"}},
			{Run: onServer(cancelJob), Spec: spec.Spec{Name: "sorrel|cancel", Arity: 3, Flags: follows, Group: spec.Server, Since: since,
				ACL: reads, Syntax: "id:int",
				Summary: "Stop a job.", Complexity: "O(1)"}},
			{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "sorrel|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: since,
				Summary: "List the subcommands of SORREL.", Complexity: "O(1)"}},
		}, importCommands(since)...)},
	}
}

// visibleJobs returns the user's own jobs, since findings name keys. A user who may do everything sees all.
func (c *Call) visibleJobs() []*jobs.Job {
	u := c.Client.user.Load()
	return slices.DeleteFunc(c.Instance().jobs.All(), func(j *jobs.Job) bool { return j.User != u.Name() && !u.Unrestricted() })
}

func (c *Call) namedJob() (*jobs.Job, error) {
	id, err := c.Int(2)
	if err != nil {
		return nil, err
	}
	for _, j := range c.visibleJobs() {
		if j.ID() == id {
			return j, nil
		}
	}
	return nil, errNoSuchJob
}

func describeJob(c *Call) error {
	j, err := c.namedJob()
	if err == nil {
		err = c.LeaveLoop()
	}
	if err == nil {
		c.replyJob(j, true)
	}
	return err
}

func listJobs(c *Call) error {
	visible := c.visibleJobs()
	c.Reply.Array(len(visible))
	for _, j := range slices.Backward(visible) {
		c.replyJob(j, false)
	}
	return nil
}

func (c *Call) replyJob(j *jobs.Job, withFindings bool) {
	j.Describe(c.Reply, withFindings)
	c.Client.Awaits = max(c.Client.Awaits, j.Position())
}

func cancelJob(c *Call) error {
	j, err := c.namedJob()
	if err == nil {
		c.Reply.Flag(j.Cancel())
	}
	return err
}
