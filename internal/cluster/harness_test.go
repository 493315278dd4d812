package cluster_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/cluster/clustertest"
	"github.com/sorreldb/sorrel/internal/group/grouptest"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
)

var (
	seed   = flag.Uint64("seed", 1, "chooses the faults and the operations")
	cycles = flag.Int("cycles", 0, "how often the campaign grows and shrinks at full size; 0 for once, briefly")
)

// The tests mostly wait for elections, so more of them run at once than there are cores.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refusedWith(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func slots(first, last slot.Slot) slot.Set { return slot.SetOf(slot.Range{First: first, Last: last}) }

// keysIn returns some hash tags, in different slots of a set.
func keysIn(set slot.Set, count int) (tags []string) {
	for i := 0; len(tags) < count; i++ {
		tag := fmt.Sprint("{", i, "}")
		if n := slot.Of([]byte(tag)); set.Has(n) {
			tags, set = append(tags, tag), set.Minus(slots(n, n))
		}
	}
	return tags
}

// want asks for a move, and does not wait for it.
func want(t *testing.T, c *clustertest.Cluster, from, to *clustertest.Group, set slot.Set) {
	t.Helper()
	operator := c.Client()
	m, err := operator.Map(c.Context())
	must(t, err)
	_, err = operator.Want(c.Context(), m.Version, []cluster.Move{{From: from.ID(), To: to.ID(), Slots: set}})
	must(t, err)
}

func settle(t *testing.T, c *clustertest.Cluster) *cluster.Map {
	t.Helper()
	m, err := c.Client().Await(c.Context())
	must(t, err)
	return m
}

func slotsOf(m *cluster.Map, g *clustertest.Group) slot.Set {
	entry, _ := m.Group(g.ID())
	return entry.Slots
}

// audit waits until every node serves just what the map gives its group, and has just the keys in those slots, counting
// hidden ones too. So each key is on exactly one group.
func audit(t *testing.T, c *clustertest.Cluster, keys []string) {
	t.Helper()
	m, complaint := settle(t, c), ""
	if !m.Unassigned().Empty() {
		t.Errorf("no group has the slots %v", m.Unassigned())
	}
	defer func() {
		if complaint != "" {
			t.Log(complaint)
		}
	}()
	for _, n := range c.Nodes() {
		own, wanted := slotsOf(m, n.Group), make([]int, slot.Count)
		for _, key := range keys {
			if s := slot.Of([]byte(key)); own.Has(s) {
				wanted[s]++
			}
		}
		testkit.Eventually(t, "each node has its keys, and no others", func() bool {
			served, counts := n.Server.Instance().ServedSlots(), n.Server.Engine().SlotCounts()
			if complaint = ""; served != own {
				complaint = fmt.Sprintf("%s serves %v, not %v", n.Address, served, own)
			} else if !slices.Equal(counts, wanted) {
				complaint = fmt.Sprintf("%s has other keys than it should", n.Address)
			}
			return complaint == ""
		})
	}
}

const (
	loadClients  = 5
	writesPerKey = 25
)

// load is clients that follow redirections, and work on single keys and on pairs under some hash tags.
type load struct {
	*grouptest.History
	addresses, tags []string
	patience        time.Duration
	stop            func()
}

func startLoad(t *testing.T, c *clustertest.Cluster, tags []string, pause time.Duration) *load {
	var stopped atomic.Bool
	var clients sync.WaitGroup
	l := &load{grouptest.NewHistory(), c.Addresses(), tags, 3 * timeout(), func() {
		stopped.Store(true)
		clients.Wait()
	}}
	t.Cleanup(l.stop)
	for id := range loadClients {
		clients.Go(func() {
			r := l.newRouter(uint64(id))
			defer r.close()
			for serial := 0; !stopped.Load(); serial++ {
				time.Sleep(pause)
				key := fmt.Sprint(tags[r.random.IntN(len(tags))], l.Acknowledged()/int64(2*len(tags)*writesPerKey))
				op := grouptest.Operation{Keys: [][]string{{key}, {key + "a", key + "b"}}[r.random.IntN(2)]}
				if id > 0 && r.random.IntN(3) > 0 { // the first only reads, so nothing but a server makes it leave a former owner
					op.Word = fmt.Sprint("<", id, ".", serial, ">")
				}
				r.perform(op)
			}
		})
	}
	return l
}

func (l *load) awaitWrites(t *testing.T, count int64) {
	t.Helper()
	target := l.Acknowledged() + count
	testkit.Eventually(t, "writes are acknowledged", func() bool { return l.Acknowledged() >= target })
}

func (l *load) judge(t *testing.T) grouptest.Verdict {
	l.stop()
	r := l.newRouter(loadClients)
	defer r.close()
	v := l.Judge(t, r.perform)
	t.Log(v)
	return v
}

// router is one client's connections, and where it believes each slot to be.
type router struct {
	*load
	random   *rand.Rand
	owners   map[slot.Slot]string
	sessions map[string]*grouptest.Session
}

func (l *load) newRouter(id uint64) *router {
	return &router{l, rand.New(rand.NewPCG(*seed, id)), map[slot.Slot]string{}, map[string]*grouptest.Session{}}
}

func (r *router) close() {
	for _, s := range r.sessions {
		_ = s.Close()
	}
}

func (r *router) perform(op grouptest.Operation) bool {
	const redirections = 3
	n := slot.Of([]byte(op.Keys[0]))
	for range redirections {
		if r.owners[n] == "" {
			r.owners[n] = r.addresses[r.random.IntN(len(r.addresses))]
		}
		address := r.owners[n]
		if r.sessions[address] == nil {
			conn, err := net.Dial("tcp", address)
			if err != nil {
				break
			}
			r.sessions[address] = grouptest.NewSession(conn, address, r.patience)
		}
		reply, answered := r.Perform(r.sessions[address], op, r.random.IntN(grouptest.Forms))
		if answered {
			return true
		}
		if _, moved, is := strings.Cut(reply.Text, "MOVED "); is {
			r.owners[n] = strings.Fields(moved)[1]
			continue
		}
		_ = r.sessions[address].Close()
		delete(r.sessions, address)
		break
	}
	delete(r.owners, n)
	time.Sleep(5 * time.Millisecond)
	return false
}

// tripwire stops a source's leader at a step, until the test has done its harm.
type tripwire struct {
	armed   atomic.Pointer[cluster.Step]
	tripped chan trip
}

type trip struct {
	source *clustertest.Node
	resume chan struct{}
}

// newTripwire is for the nodes that start from now on.
func newTripwire(c *clustertest.Cluster, faults cluster.Faults) *tripwire {
	w := &tripwire{tripped: make(chan trip, 1)}
	c.Faults = func(n *clustertest.Node) cluster.Faults {
		faults.AtStep = func(reign context.Context, step cluster.Step) {
			if armed := w.armed.Load(); armed != nil && *armed == step && w.armed.CompareAndSwap(armed, nil) {
				resume := make(chan struct{})
				w.tripped <- trip{n, resume}
				select {
				case <-resume:
				case <-reign.Done():
				}
			}
		}
		return faults
	}
	return w
}

func (w *tripwire) arm(step cluster.Step) { w.armed.Store(&step) }

func (w *tripwire) await(t *testing.T) trip {
	t.Helper()
	testkit.Eventually(t, "a move reaches the step", func() bool { return len(w.tripped) > 0 })
	return <-w.tripped
}

func allSteps() []cluster.Step {
	return []cluster.Step{cluster.Begun, cluster.Taken, cluster.Copied, cluster.Drained, cluster.Released, cluster.Owned, cluster.Ended}
}
