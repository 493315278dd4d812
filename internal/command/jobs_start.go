package command

import (
	"context"
	"slices"

	"github.com/sorreldb/sorrel/internal/acl"
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/jobs"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	maxBigKeysListed  = 100
	maxPrefixesListed = 1000
	maxPrefixDepth    = 16
	maxSeparatorBytes = 16
)

type reportOptions struct {
	pattern, separator []byte
	listed, depth      int64
}

// parse takes SEPARATOR and DEPTH only if there is a separator to begin with.
func (o *reportOptions) parse(args [][]byte, maxListed int64) (err error) {
	o.pattern = []byte("*")
	for byPrefix := o.separator != nil; err == nil && len(args) > 0; args = args[2:] {
		switch {
		case len(args) == 1:
			return handler.ErrSyntax
		case handler.Is(args[0], "match"):
			o.pattern = args[1]
		case handler.Is(args[0], "count"):
			o.listed, err = handler.Between(1, maxListed, args[1], outOfRange("COUNT", maxListed))
		case handler.Is(args[0], "depth") && byPrefix:
			o.depth, err = handler.Between(1, maxPrefixDepth, args[1], outOfRange("DEPTH", maxPrefixDepth))
		case handler.Is(args[0], "separator") && byPrefix:
			if len(args[1]) == 0 || len(args[1]) > maxSeparatorBytes {
				return outOfRange("the length of SEPARATOR", maxSeparatorBytes)
			}
			o.separator = slices.Clone(args[1])
		default:
			err = handler.ErrSyntax
		}
	}
	return err
}

func outOfRange(option string, most int64) handler.Error {
	return handler.Error(handler.Errorf("ERR %s must be between 1 and %d", option, most).Error())
}

func startBigKeys(c *Call) error {
	o := reportOptions{listed: 10}
	if err := o.parse(c.Args[2:], maxBigKeysListed); err != nil {
		return err
	}
	return c.startJob(c.newJob(o.pattern, jobs.BigKeys(int(o.listed))))
}

func startPrefixes(c *Call) error {
	o := reportOptions{listed: 100, separator: []byte(":"), depth: 1}
	if err := o.parse(c.Args[2:], maxPrefixesListed); err != nil {
		return err
	}
	return c.startJob(c.newJob(o.pattern, jobs.Prefixes(o.separator, int(o.depth), int(o.listed))))
}

func startDeletion(c *Call) error {
	d := &jobs.Deletion{DryRun: len(c.Args) == 4 && handler.Is(c.Args[3], "dryrun")}
	if len(c.Args) > 3 && !d.DryRun {
		return handler.ErrSyntax
	}
	in, addr := c.Instance(), c.Client.Addr
	if in.presentName([]byte("unlink")) == "" {
		return handler.Error("ERR deleting by pattern needs UNLINK, which rename-command has removed")
	}
	j := c.newJob(c.Args[2], d)
	if !d.DryRun {
		j.OnEnd = func() { in.logDeletion(j, addr, d.Deleted()) }
	}
	return c.startJob(j)
}

func (in *Instance) logDeletion(j *jobs.Job, addr string, deleted int64) {
	status, reason := j.Status()
	pattern := string(j.Pattern)
	if in.config.Current().HideUserDataFromLog {
		pattern = redacted
	}
	in.logger.Info("Deleted keys by pattern", "job", j.ID(), "user", j.User, "addr", addr, "db", j.DB,
		"pattern", pattern, "deleted", deleted, "status", status, "error", reason)
}

func (c *Call) newJob(pattern []byte, t jobs.Task) *jobs.Job {
	in, user := c.Instance(), c.Client.user.Load().Name()
	client := in.newInnerClient(Peer{Addr: c.Client.Addr, Unix: c.Client.Unix})
	client.DB = c.Client.DB
	return &jobs.Job{
		Kind: c.command.word, User: user, DB: client.DB, Pattern: slices.Clone(pattern), StartedAt: in.engine.Now(),
		Task: t, Engine: in.engine, Actor: jobActor{in, client, user},
	}
}

// startJob replies with the job's ID.
func (c *Call) startJob(j *jobs.Job) error {
	err := c.Instance().jobs.Start(j)
	c.Reply.Int(j.ID())
	return err
}

// jobActor implements jobs.Actor.
type jobActor struct {
	*Instance
	client   *Client
	userName string
}

func (a jobActor) FollowUser(requests ...[][]byte) error {
	u := a.user(a.userName)
	if u == nil {
		return handler.Errorf("ERR User '%s' not found", a.userName)
	}
	for _, args := range requests {
		command := a.declared.find(args)
		if verdict := u.Check(command.id, args); verdict.Reason == acl.DeniedCommand {
			return handler.Error("NOPERM " + denial{verdict, u, command, args}.exactly())
		}
	}
	a.client.become(u, true)
	return nil
}

func (a jobActor) MayRun(request [][]byte) bool {
	return a.client.mayRun(a.declared.find(request), request)
}

func (a jobActor) Run(ctx context.Context, request [][]byte, reply *resp.Writer) (position int64, err error) {
	request[0], reply.Typed = []byte(a.presentName(request[0])), true
	err = a.RunArgsOffLoop(ctx, a.client, reply, request, &engine.Retry{})
	return a.client.Awaits, err
}

func (a jobActor) LoadingError() error {
	if a.state()&loading != 0 {
		return errLoading
	}
	return nil
}
