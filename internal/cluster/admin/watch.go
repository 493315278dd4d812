package admin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/sorreldb/sorrel/internal/cluster"
)

const (
	watchInterval = 100 * time.Millisecond
	// stallAfter is how long nothing may happen before the groups are asked why.
	stallAfter = 2 * time.Second
	// progressLines is about how many lines stand in for a bar.
	progressLines = 10
)

// finish ends a command that has asked for what it wants.
func (a *Admin) finish(ctx context.Context, m *cluster.Map) error {
	if a.DryRun {
		return a.rehearsed()
	}
	if err := a.watch(ctx, m); err != nil {
		return err
	}
	return a.summarise(ctx)
}

// watch returns once the map has settled, with an error unless the moves that were wanted at first have been made.
func (a *Admin) watch(ctx context.Context, first *cluster.Map) error {
	p := a.startProgress(slotsIn(first.Moves))
	defer p.erase()
	m, began, heard := first, time.Now(), time.Now()
	var said []string
	for !m.Settled() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(watchInterval):
		}
		asking, cancel := context.WithTimeout(ctx, stallAfter)
		next, err := a.Client.Map(asking)
		if cancel(); err == nil {
			if m = next; p.reach(arrived(first, m)) {
				heard, said = time.Now(), nil
			}
		}
		if time.Since(heard) < stallAfter {
			continue
		}
		if s, err := a.Client.Status(ctx); err == nil && ctx.Err() == nil {
			for _, problem := range problems(s) {
				if !slices.Contains(said, problem) {
					p.erase()
					a.say("Still waiting: %s", problem)
					said = append(said, problem)
				}
			}
		}
		heard = time.Now()
	}
	p.erase()
	if done := arrived(first, m); done < p.total {
		return fmt.Errorf("another command has cancelled the moves, after %d of %d slots", done, p.total)
	} else if done > 0 {
		a.say("Moved %d slots in %v.", done, time.Since(began).Round(watchInterval))
	}
	return nil
}

// arrived counts the slots that are now where an earlier map wanted them.
func arrived(earlier, now *cluster.Map) (n int) {
	for _, move := range earlier.Moves {
		to, _ := now.Group(move.To)
		n += move.Slots.Intersect(to.Slots).Len()
	}
	return n
}

type progress struct {
	*Admin
	bar         *progressbar.ProgressBar
	done, total int
}

func (a *Admin) startProgress(total int) *progress {
	p := &progress{Admin: a, total: total}
	if a.Terminal != nil && total > 0 {
		p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(a.Terminal), progressbar.OptionSetDescription("Moving slots"),
			progressbar.OptionShowCount(), progressbar.OptionSetWidth(20), progressbar.OptionSetRenderBlankState(true))
	}
	return p
}

// reach reports whether that is progress.
func (p *progress) reach(done int) bool {
	before := p.done
	if p.done = done; p.bar != nil {
		_ = p.bar.Set(done) // a bar that cannot be drawn is no reason to stop
	} else if done < p.total && done*progressLines/p.total > before*progressLines/p.total {
		p.say("%d of %d slots have moved.", done, p.total)
	}
	return done != before
}

func (p *progress) erase() {
	if p.bar != nil {
		fmt.Fprint(p.Terminal, "\r\x1b[K")
	}
}
