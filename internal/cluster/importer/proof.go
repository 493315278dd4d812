package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/slot"
)

// inquiry asks a part to show that Sorrel has all that its primary has. The part then stands still until release.
type inquiry struct {
	// shards is the source as the import sees it.
	shards  []shard
	answer  chan<- proof
	release <-chan struct{}
}

// proof says that Sorrel has committed a primary's last offset, and that each slot has as many keys on both.
type proof struct {
	err error
	// by tells links apart, since each counts for itself.
	by                *follower
	keys              int64
	changes, removals int64
	// lapsed is the primary's count of the keys and fields that it has removed of its own accord.
	lapsed int64
}

// sample is a primary at one instant.
type sample struct {
	place
	counts [slot.Count]int64
	lapsed int64
}

// answer returns an error if the link cannot go on.
func (f *follower) answer(ctx context.Context, q inquiry) (failure error) {
	// Nothing is taken from the stream meanwhile, so it is not past the sample, even while keys expire.
	s, err := f.sample(ctx, q.shards)
	p := proof{by: f}
	if err == nil {
		if failure = f.reach(ctx, s.place); failure == nil {
			p.keys, failure = f.compare(ctx, s)
		}
		p.changes, p.removals, p.lapsed = f.changes, f.removals, s.lapsed
	}
	f.out.forgetIfSpoiled(ctx, failure) // before the answer, which may end the import
	p.err = cmp.Or(err, failure)
	if q.answer <- p; p.err == nil {
		select {
		case <-q.release:
		case <-ctx.Done():
		}
	}
	return cmp.Or(failure, ctx.Err())
}

func (f *follower) sample(ctx context.Context, expected []shard) (*sample, error) {
	questions := [][]string{{"INFO", "replication"}, {"INFO", "stats"}, {"CLUSTER", "INFO"}, {"CLUSTER", "NODES"}, {"CLUSTER", "SLOTS"}}
	for n := range f.slots.All() {
		questions = append(questions, []string{"CLUSTER", "COUNTKEYSINSLOT", strconv.Itoa(int(n))})
	}
	reply, err := f.source.ask(ctx, f.addr, slices.Concat([][]string{{"MULTI"}}, questions, [][]string{{"EXEC"}})...)
	if err != nil {
		return nil, err
	} else if len(reply.Items) != len(questions) || slices.ContainsFunc(reply.Items, client.Reply.IsError) {
		return nil, hopelessf("%s does not describe itself: %.200s", f.addr, reply)
	}
	replication, stats, health, description, layout := reply.Items[0].Text, reply.Items[1].Text, reply.Items[2].Text, reply.Items[3].Text, reply.Items[4]
	if err := checkAtRest(f.addr, description); err != nil {
		return nil, refusal{err}
	}
	s, counts := &sample{place: streamEnd(replication)}, reply.Items[5:]
	seen, _, err := parseShards(layout, f.addr)
	switch {
	case err != nil || infoField(health, "cluster_state") != "ok":
		return nil, fmt.Errorf("%s says that its cluster is down", f.addr)
	case !slices.EqualFunc(seen, expected, func(a, b shard) bool { return a.id == b.id && a.slots == b.slots }):
		return nil, fmt.Errorf("%s does not agree on who has which slots", f.addr)
	case infoField(replication, "role") != "master" || s.id != f.place.id:
		return nil, fmt.Errorf("%s has changed roles", f.addr)
	}
	for n := range f.slots.All() {
		s.counts[n], counts = counts[0].Int(), counts[1:]
	}
	for _, name := range []string{"expired_keys", "evicted_keys", "expired_subkeys", "expired_fields"} {
		count, _ := strconv.ParseInt(infoField(stats, name), 10, 64) // no server has them all
		s.lapsed += count
	}
	return s, nil
}

// streamEnd reads INFO replication.
func streamEnd(info string) place {
	end, _ := placeOf(infoField(info, "master_replid") + "@" + infoField(info, "master_repl_offset"))
	return end
}

// reach has Sorrel commit the stream up to a place, and no further.
func (f *follower) reach(ctx context.Context, end place) error {
	for {
		if err := f.advance(ctx, end.offset); err != nil {
			return err
		} else if f.offset >= end.offset {
			break
		}
		more, ok := <-f.arrived
		if !ok {
			return f.broken
		}
		f.add(more)
	}
	if f.offset != end.offset || f.inMulti {
		return spoiled{fmt.Errorf("the stream of %s does not end where it says", f.addr)}
	}
	// Even with no news, this checks the marks.
	return cmp.Or(f.send(ctx), f.out.wait())
}

func (f *follower) compare(ctx context.Context, s *sample) (keys int64, err error) {
	for _, l := range f.out.lanes {
		reply, err := f.target.call(ctx, l.group, "SORREL", "IMPORT", "COUNT", f.target.run, l.text)
		if err != nil {
			return 0, err
		} else if len(reply.Items) != l.slots.Len() {
			return 0, hopeless{errors.New("the target's count of keys is malformed")}
		}
		for n := range l.slots.All() {
			if got := reply.Items[0].Int(); got != s.counts[n] {
				return 0, spoiled{refusal{fmt.Errorf("slot %d has %d keys on %s and %d on Sorrel, so it is copied again", n, s.counts[n], f.addr, got)}}
			}
			keys, reply.Items = keys+s.counts[n], reply.Items[1:]
		}
	}
	return keys, nil
}
