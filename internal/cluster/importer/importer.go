package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/sleep"
)

const (
	usualPoll = 500 * time.Millisecond
	// quietPolls is how long the source must go without a write before a cut-over.
	quietPolls = 2
	// restPolls is how long its slots must stay where they are before a resharding counts as over.
	restPolls = 6
)

// ErrUnfinished is wrapped by the error of an import that has begun.
var ErrUnfinished = errors.New("the import has stopped, and Sorrel does not serve")

// Options describes an import. Every function must be set.
type Options struct {
	// Source and Target are each any one node, and how to log in to all.
	Source, Target client.Options
	// Poll is how often the source is looked at, or 0 for twice a second.
	Poll time.Duration
	// Notice is given a sentence for the user. It is called from many goroutines, but not at once.
	Notice func(string)
	// Progress is called at each poll. It reports whether the user has just said that the writers are stopped.
	Progress func([]Status) (confirmed bool)
	// Refused is told why a confirmation has not led to a cut-over. The import goes on unless it returns an error.
	Refused func(reason error) error
}

// Status is how far the import is with one primary.
type Status struct {
	Addr  string
	Slots int
	Stage Stage
	// Keys is how many its last full copy has brought, of Total.
	Keys, Total int64
	// Lag is the bytes of its stream that Sorrel has yet to commit, or -1 if that is not known.
	Lag int64
}

type importer struct {
	Options
	source  *nodes
	target  *target
	writes  command.KeyWrites
	notices *notices
	// fail ends the import.
	fail  context.CancelCauseFunc
	parts []*part
	// moved is the source's shards, if their slots are not the parts', and restedPolls for how long they have been so.
	moved       []shard
	restedPolls int
}

// with looks at both clusters, and changes neither, before it calls work.
func with(ctx context.Context, o Options, work func(context.Context, *importer) error) (err error) {
	o.Poll = cmp.Or(o.Poll, usualPoll)
	im, targets := &importer{Options: o, source: newNodes(o.Source), writes: command.NewKeyWrites(), notices: newNotices(o.Notice)}, newNodes(o.Target)
	defer im.source.close()
	defer targets.close()
	ctx, im.fail = context.WithCancelCause(ctx)
	defer im.fail(nil)
	defer im.stopParts()
	if im.target, err = findTarget(ctx, targets, im.notices.waiting); err == nil {
		err = work(ctx, im)
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// prepare returns the source's shards and libraries, if there is no reason not to start.
func (im *importer) prepare(ctx context.Context) (shards []shard, libraries []string, err error) {
	if err := im.target.checkEmpty(); err != nil {
		return nil, nil, err
	}
	if shards, err = im.source.survey(ctx); err != nil {
		return nil, nil, fmt.Errorf("finding the primaries of the source: %w", err)
	}
	for _, s := range shards {
		if _, err := im.source.ask(ctx, s.addr, []string{"SORREL", "HELP"}); err == nil {
			return nil, nil, fmt.Errorf("the source, %s, is Sorrel: name the Redis Cluster first", s.addr)
		}
		// A right that is missing should not first show at the cut-over.
		if _, err := im.source.ask(ctx, s.addr, []string{"MULTI"}, []string{"CLUSTER", "COUNTKEYSINSLOT", "0"}, []string{"EXEC"}); err != nil {
			return nil, nil, err
		}
	}
	libraries, err = im.libraries(ctx, shards)
	return shards, libraries, err
}

// Run imports until the cut-over, and returns how many keys Sorrel then has. If it ends in any other way, the cluster
// keeps what it has, hidden, for another Run or for Abandon.
func Run(ctx context.Context, o Options) (keys int64, err error) {
	var shards []shard
	return fill(ctx, o, func(ctx context.Context, im *importer) (err error) {
		shards, _, err = im.prepare(ctx)
		return err
	}, func(ctx context.Context, im *importer) (int64, error) {
		im.assign(ctx, shards)
		return im.supervise(ctx)
	})
}

// fill hides the cluster's slots between prepare, which changes nothing, and load, which ends by having them served.
func fill(ctx context.Context, o Options, prepare func(context.Context, *importer) error,
	load func(context.Context, *importer) (int64, error)) (keys int64, err error) {
	begun := false
	err = with(ctx, o, func(ctx context.Context, im *importer) error {
		t := im.target
		if run := t.halfCutOver(); run != "" {
			im.notices.say("cut-over", "The last run was stopped while it had the groups serve. Finishing that.")
			for _, g := range t.groups {
				keys += g.keys
			}
			return t.tell(ctx, t.importing(), "SORREL", "IMPORT", "FINISH", run)
		}
		err := prepare(ctx, im)
		if err != nil {
			return err
		}
		begun = true
		if err := t.tell(ctx, t.groups, "SORREL", "IMPORT", "BEGIN", t.run); err != nil {
			return err
		}
		keys, err = load(ctx, im)
		return err
	})
	if err != nil && begun {
		err = fmt.Errorf("%w: %w", ErrUnfinished, err)
	}
	return keys, err
}

func (im *importer) supervise(ctx context.Context) (keys int64, err error) {
	for confirmed := false; sleep.For(ctx, im.Poll); {
		im.keepUp(ctx)
		statuses := im.statuses(ctx)
		if confirmed = im.Progress(statuses) || confirmed; !confirmed || slices.ContainsFunc(statuses, func(s Status) bool { return s.Stage != Following }) {
			continue
		}
		keys, err = im.cutOver(ctx)
		if _, refused := errors.AsType[refusal](err); refused {
			if confirmed, err = false, im.Refused(err); err != nil {
				return 0, err
			}
		} else if err == nil || isHopeless(err) || ctx.Err() != nil {
			return keys, err
		} else {
			im.notices.once("cut-over", "The cut-over waits: %v", err)
			im.source.askAnother()
		}
	}
	return 0, ctx.Err()
}

func (im *importer) shards() []shard {
	shards := make([]shard, len(im.parts))
	for i, p := range im.parts {
		shards[i] = p.shard
	}
	return shards
}

// keepUp follows a failover at once, and a resharding when it is over, since that costs full copies.
func (im *importer) keepUp(ctx context.Context) {
	if slices.ContainsFunc(im.parts, func(p *part) bool { return p.stage.Load() == Connecting }) {
		im.source.askAnother()
	}
	shards, err := im.source.survey(ctx)
	switch {
	case ctx.Err() != nil:
	case err != nil:
		im.notices.once("survey", "No node of the source describes its cluster: %v", err)
	case sameSlots(shards, im.shards()):
		im.moved = nil
		im.assign(ctx, shards)
	case !sameSlots(shards, im.moved) || !im.atRest(ctx, shards):
		im.notices.once("survey", "The source is being resharded. Primaries that gain slots are copied again afterwards.")
		im.moved, im.restedPolls = shards, 0
	case im.restedPolls < restPolls:
		im.restedPolls++
	default:
		im.notices.say("survey", "The source's slots have come to rest.")
		im.assign(ctx, shards)
	}
}

func (im *importer) atRest(ctx context.Context, shards []shard) bool {
	ctx, cancel := context.WithTimeout(ctx, surveyLimit)
	defer cancel()
	return together(shards, func(_ int, s shard) error {
		reply, err := im.source.ask(ctx, s.addr, []string{"CLUSTER", "NODES"})
		return cmp.Or(err, checkAtRest(s.addr, reply.Text))
	}) == nil
}

// assign gives each shard a part. Those that must go are stopped first, so that no slot has two.
func (im *importer) assign(ctx context.Context, shards []shard) {
	parts := make([]*part, len(shards))
	for _, p := range im.parts {
		if at := slices.Index(shards, p.shard); at >= 0 {
			parts[at] = p
		} else {
			p.stop()
		}
	}
	for i, s := range shards {
		if parts[i] == nil {
			parts[i] = im.startPart(ctx, s)
		}
	}
	im.parts = parts
}

func (im *importer) stopParts() { im.assign(context.Background(), nil) }

func (im *importer) statuses(ctx context.Context) []Status {
	ctx, cancel := context.WithTimeout(ctx, surveyLimit)
	defer cancel()
	statuses := make([]Status, len(im.parts))
	_ = together(im.parts, func(i int, p *part) error { // a primary that does not answer has no known lag
		s := &statuses[i]
		*s = Status{Addr: p.addr, Slots: p.slots.Len(), Stage: p.stage.Load().(Stage), Keys: p.keys.Load(), Total: p.total.Load(), Lag: -1}
		if s.Stage != Following {
			return nil
		}
		info, err := im.source.ask(ctx, p.addr, []string{"INFO", "replication"})
		if err == nil {
			s.Lag = max(streamEnd(info.Text).offset-p.committed.Load(), 0)
		}
		return err
	})
	return statuses
}
