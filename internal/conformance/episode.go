package conformance

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	batchCommands   = 250 // in one pipeline
	batchesPerCheck = 4   // between comparisons of the keyspaces
	episodeCommands = 4000
)

// thresholds are the settings at which values change form, with their defaults
// and small values. An intset's limit stays above a listpack's, as by default:
// otherwise a stored union's form would depend on table order.
var thresholds = []struct {
	name, standard string
	small          []string
}{
	{"hash-max-listpack-entries", "512", []string{"0", "4", "8"}},
	{"hash-max-listpack-value", "64", []string{"8", "32", "64"}},
	{"list-max-listpack-size", "-2", []string{"1", "4", "8", "-1"}},
	{"set-max-intset-entries", "512", []string{"8", "12"}},
	{"set-max-listpack-entries", "128", []string{"0", "4", "8"}},
	{"set-max-listpack-value", "64", []string{"32", "64"}},
	{"stream-node-max-bytes", "4096", []string{"20000", "60", "200"}},
	{"stream-node-max-entries", "100", []string{"0", "2", "3", "5"}},
	{"zset-max-listpack-entries", "128", []string{"0", "4", "8"}},
	{"zset-max-listpack-value", "64", []string{"8", "32", "64"}},
}

// An episode is a run of generated commands on new connections to emptied
// servers. It can be repeated alone, from its seed.
type episode struct {
	seed         uint64
	declarations declarations
	client       *pair
	inspector    *pair // sets up and reads the keyspaces, leaving client's state alone
	observe      func(*exchange)

	protocol    protocol
	settings    words
	history     []words
	compared    int // generated commands, without those that rules add
	diverged    bool
	differences []difference
}

// A difference is a report, and a signature that its repetitions share.
type difference struct{ signature, report string }

// run ends early if the servers' contents may have parted, since every later
// difference could be an echo of the first.
func (e *episode) run(commands int) error {
	e.protocol = protocols[e.seed%2]
	g := newGenerator(e.seed, e.protocol, e.declarations)
	g.inCluster = e.inspector.redis.Info("cluster_enabled") == "1"
	if err := e.setUp(g); err != nil {
		return err
	}
	for batch := 1; e.compared < commands && !e.diverged; batch++ {
		if err := e.runBatch(g, min(batchCommands, commands-e.compared)); err != nil {
			return err
		}
		if !e.diverged && (batch%batchesPerCheck == 0 || e.compared == commands) {
			e.inspector.longest = max(e.inspector.longest, e.client.longest)
			exchanges, err := e.inspector.readKeyspaces()
			if err != nil {
				return err
			}
			e.judgeKeyspaces(exchanges)
		}
	}
	if len(g.closers) == 0 {
		return nil
	}
	return e.hangUp(g.command(pick(g, g.closers)))
}

func (e *episode) setUp(g *generator) error {
	e.settings = words{"CONFIG", "SET"}
	small := g.chance(60)
	for _, t := range thresholds {
		value := t.standard
		if small {
			value = pick(g, t.small)
		}
		e.settings = append(e.settings, t.name, value)
	}
	if err := e.play(e.inspector, stepOf("FLUSHALL"), stepOf(e.settings...)); err != nil {
		return err
	}
	return e.play(e.client, stepOf(e.protocol.hello()...))
}

func (e *episode) runBatch(g *generator, commands int) error {
	var steps []step
	for range commands {
		steps = append(steps, g.next()...)
	}
	e.compared += commands
	return e.play(e.client, steps...)
}

func (e *episode) play(p *pair, steps ...step) error {
	exchanges, err := p.run(steps)
	for i := 0; i < len(exchanges) && !e.diverged; i++ {
		x := &exchanges[i]
		if e.observe != nil {
			e.observe(x)
		}
		if !x.agrees() {
			e.report("", x)
			e.diverged = e.mayHaveChanged(x)
		}
		e.history = append(e.history, x.command)
	}
	return err
}

func (e *episode) mayHaveChanged(x *exchange) bool {
	name, _ := e.declarations.lacks(x.command)
	d := e.declarations[name]
	writes := d == nil || slices.Contains(d.flags, "write") || name == "select"
	return writes && (!x.want.IsError() || !x.got.IsError())
}

func (e *episode) judgeKeyspaces(exchanges []exchange) {
	db := ""
	for i := range exchanges {
		x := &exchanges[i]
		if x.command.name() == "select" {
			db = x.command.at(1)
		}
		if !x.agrees() {
			e.report("reading back database "+db+": ", x)
			e.diverged = true
			return
		}
	}
}

func (e *episode) hangUp(command words) error {
	if err := e.play(e.client, stepOf(command...)); err != nil {
		return err
	}
	if reply, err := e.client.subject.TryReceive(); !errors.Is(err, io.EOF) {
		return errors.Join(fmt.Errorf("after %v the connection was not closed: got %v", command, reply), err)
	}
	return nil
}

func (e *episode) report(context string, x *exchange) {
	var b strings.Builder
	fmt.Fprintf(&b, "seed %d, %v: %s%v\n  settings: %v\n  earlier on these keys:", e.seed, e.protocol, context, x, e.settings[2:])
	for _, w := range e.related(x.command) {
		fmt.Fprintf(&b, "\n    %v", w)
	}
	name, _ := e.declarations.lacks(x.command)
	signature := fmt.Sprintf("%s %c %c", name, x.want.Type, x.got.Type)
	if x.want.IsError() {
		signature += fmt.Sprintf(" %.24s", x.want.Text)
	}
	e.differences = append(e.differences, difference{signature, b.String()})
}

// related returns the last commands that may have changed what w sees.
func (e *episode) related(w words) (related []words) {
	const shown = 12
	if w.name() == "exec" {
		return e.history[max(len(e.history)-shown, 0):]
	}
	isKeyOfW := func(word string) bool { return isPoolKey(word) && slices.Contains(w, word) }
	for _, earlier := range slices.Backward(e.history) {
		d := e.declarations[earlier.name()]
		if d != nil && slices.Contains(d.flags, "write") && slices.ContainsFunc(earlier, isKeyOfW) ||
			slices.Contains([]string{"select", "reset", "swapdb", "flushdb", "flushall"}, earlier.name()) {
			if related = append(related, earlier); len(related) == shown {
				break
			}
		}
	}
	slices.Reverse(related)
	return related
}
