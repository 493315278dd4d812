package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/client"
)

const jobPollEvery = 100 * time.Millisecond

// runJob starts one of SORREL's jobs and waits for its end. Ctrl-C cancels it. If it has been cancelled or has
// failed, there is both an account of it and an error.
func (p *program) runJob(ctx context.Context, doing string, args ...string) (job client.Reply, err error) {
	interrupted, stop := interruptible(ctx)
	defer stop()
	id, err := p.session.call(ctx, append([]string{"SORREL"}, args...)...)
	if strings.HasPrefix(id.Text, "ERR unknown command") {
		return job, errors.New("this needs the command SORREL, which the server lacks")
	} else if err != nil {
		return job, err
	}
	var bar progress
	defer func() { bar.erase() }()
	for wait := time.Millisecond; ; wait = min(2*wait, jobPollEvery) {
		if pause(interrupted, wait) != nil {
			stop() // so that a second Ctrl-C ends the process
			interrupted = ctx
			_, err = p.session.call(ctx, "SORREL", "CANCEL", id.Text)
		}
		if err == nil {
			job, err = p.session.call(ctx, "SORREL", "JOB", id.Text)
		}
		if err != nil {
			return client.Reply{}, fmt.Errorf("%w\njob %s may still be running; see SORREL JOBS", err, id.Text)
		}
		switch job.Field("status").Text {
		case "running":
		case "done":
			return job, nil
		case "cancelled":
			return job, errors.New("the job was cancelled")
		default:
			return job, fmt.Errorf("the job failed: %s", job.Field("error").Text)
		}
		if bar.bar == nil {
			bar = p.startProgress(doing, job.Field("total").Int())
		}
		bar.reach(job.Field("scanned").Int())
	}
}

// reportJob prints a job's account as JSON if that was asked for, and otherwise has describe put it in words.
func (p *program) reportJob(job client.Reply, describe func(result client.Reply)) {
	switch {
	case job.Type == 0:
	case p.style == asJSON:
		p.out.write(p.format(job))
	default:
		describe(job.Field("result"))
		if denied := job.Field("denied").Int(); denied > 0 {
			p.out.printf("Left out %d keys that this user has no permission for.\n", denied)
		}
	}
}

func (p *program) deleteKeys(ctx context.Context) error {
	doing, args := "Deleting", []string{"DELETE", p.doomed}
	if p.dryRun {
		doing, args = "Counting", append(args, "DRYRUN")
	}
	job, err := p.runJob(ctx, doing, args...)
	p.reportJob(job, func(result client.Reply) {
		if p.dryRun {
			p.out.printf("Would delete %d of %d keys.\n", job.Field("matched").Int(), job.Field("scanned").Int())
		} else {
			p.out.printf("Deleted %d of %d keys.\n", result.Field("deleted").Int(), job.Field("total").Int())
		}
	})
	return err
}

func (p *program) showPrefixes(ctx context.Context) error {
	job, err := p.runJob(ctx, "Measuring", "PREFIXES", "MATCH", p.pattern, "SEPARATOR", p.separator,
		"DEPTH", strconv.Itoa(p.depth), "COUNT", strconv.Itoa(p.top))
	p.reportJob(job, func(result client.Reply) {
		row := func(of client.Reply, name []byte) {
			bytes := of.Field("bytes").Int()
			p.out.printf("%9s %6.1f%% %10d  %s\n", humanBytes(bytes), 100*ratio(bytes, result.Field("bytes").Int()), of.Field("keys").Int(), name)
		}
		p.out.printf("%9s %7s %10s  %s\n", "memory", "share", "keys", "prefix")
		for _, prefix := range result.Field("prefixes").Items {
			row(prefix, quoted(prefix.Field("prefix").Text))
		}
		if row(result, []byte("in all")); result.Field("exact").Int() == 0 {
			p.out.print("There are too many prefixes to follow them all, so their figures may be too low.\n")
		}
	})
	return err
}
