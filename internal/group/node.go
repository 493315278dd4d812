package group

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"

	"github.com/sorreldb/sorrel/internal/bell"
	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/vfs"
)

const (
	// keptLogBytes is how much of the committed log stays in memory, for followers that are a little behind.
	keptLogBytes  = 16 << 20
	inboxMessages = 1024
)

// Options configures a Node. Config, Logger and Disk are the server's own.
type Options struct {
	Server *server.Server
	Config *config.Store
	Logger *slog.Logger
	Cores  int
	Disk   persist.Disk
	// Route, unless it is nil, gives the address to dial for another node's. Tests put a proxy there.
	Route func(address string) string
}

// Node is a server's place in a group. It is the server's command.Keeper, so it starts and stops with the server.
type Node struct {
	options         Options
	settings        config.Group
	electionTimeout time.Duration
	logger          *slog.Logger
	instance        *command.Instance
	engine          *engine.Engine
	extension       Extension
	faults          faults

	id        uint64
	dir       directory
	log       *raftLog
	transport *transport
	snapshots snapshots

	inbox                       chan raftpb.Message
	calls                       chan func(*loop)
	handovers                   chan handover
	wake, wakeApplier, settling bell.Bell

	loading, stopping, starved atomic.Bool
	loadingSince               atomic.Int64 // in Unix milliseconds
	settled                    atomic.Int64
	losses                     atomic.Pointer[[]loss]
	failure                    atomic.Pointer[error]
	// stored is what the node knew of each log, at its last tick as the leader.
	stored atomic.Pointer[map[uint64]tracker.Progress]

	changing sync.Mutex
	current  atomic.Pointer[view]

	ctx     context.Context // ends at Close, or at a failure
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// faults is set only by tests, to show that they can fail.
type faults struct {
	skipCommit, skipConfirmation bool
}

// view is what a node knows at one instant. It is never modified once it is shared.
type view struct {
	leader, term uint64
	roster       *roster
	// reign is nil unless this node takes writes, or is about to.
	reign *reign
	// loaded is set once the first load is over.
	loaded bool
	// replaced is closed when there is a newer view.
	replaced chan struct{}
}

// Attach makes a server that has not been started a node of the group that its settings name. If they name none it
// returns nil, having checked that the server would not overlook a group's data.
func Attach(o Options) (*Node, error) {
	cfg := o.Config.Current()
	files, path := cmp.Or[vfs.FS](o.Disk.Files, vfs.OS{}), filepath.Join(cfg.Dir, DirName)
	if len(cfg.Group.Nodes) == 0 {
		if found, _ := vfs.Exists(files, path); found {
			return nil, fmt.Errorf("%s holds the data of a group's node: start it with --group, or move that directory away", path)
		}
		if cfg.Group.SentinelPort != 0 {
			return nil, errors.New("group-sentinel-port needs the group setting")
		}
		return nil, nil
	}
	if !cfg.AppendOnly || cfg.AppendFsync != "always" {
		return nil, errors.New("a group syncs every write: pass --appendonly yes --appendfsync always, or leave them out")
	}
	n := &Node{
		options: o, settings: cfg.Group, electionTimeout: time.Duration(cfg.Group.ElectionTimeout) * time.Millisecond,
		logger: o.Logger, instance: o.Server.Instance(), engine: o.Server.Engine(),
		inbox: make(chan raftpb.Message, inboxMessages), calls: make(chan func(*loop)), handovers: make(chan handover),
		wake: bell.New(), wakeApplier: bell.New(), settling: bell.New(), extension: unextended{},
	}
	n.dir.files, n.dir.path = files, path
	n.log = &raftLog{dir: &n.dir, keptBytes: cmp.Or(int(o.Disk.SegmentBytes), keptLogBytes)}
	n.snapshots.init(n)
	n.losses.Store(new([]loss))
	n.ctx, n.cancel = context.WithCancel(context.Background())
	n.current.Store(&view{roster: new(roster), replaced: make(chan struct{})})

	n.instance.SetKeeper(n)
	n.instance.SetTopology(n)
	n.instance.ShareUsers(n.shareUsers)
	o.Config.OnChange(n.checkChange)
	o.Server.OnWait(func(position int64) {
		if r := n.view().reign; r != nil {
			r.want(position)
		}
	})
	n.engine.Alone(func(tx *engine.Tx) { n.instance.SetFollowing(tx, true) })
	n.setLoading(true)
	return n, nil
}

// checkChange hears of CONFIG SET.
func (n *Node) checkChange(old, next *config.Values) error {
	switch {
	case next.AppendOnly != old.AppendOnly || next.AppendFsync != old.AppendFsync:
		return errors.New("a group syncs every write")
	case next.Dir != old.Dir:
		return errors.New("dir holds this node's data; stop it and move " + DirName)
	case next.Port != old.Port || next.TLSPort != old.TLSPort:
		return errors.New("the group announces this port; restart the node to change it")
	case next.RequirePass == old.RequirePass:
		return nil
	}
	r := n.view().reign
	if r == nil {
		return errors.New("a group's users are changed on its leader")
	}
	_, refusal := r.Admit()
	return refusal
}

func (n *Node) view() *view { return n.current.Load() }

// change replaces the view.
func (n *Node) change(alter func(*view)) {
	n.changing.Lock()
	defer n.changing.Unlock()
	old := n.view()
	next := *old
	next.replaced = make(chan struct{})
	alter(&next)
	n.instance.SetOutage(n.outage(&next))
	n.current.Store(&next)
	close(old.replaced)
	n.wakeApplier.Ring()
}

var errStopped = errors.New("the server is stopping")

// await waits until a condition on the view holds.
func (n *Node) await(ctx context.Context, holds func(*view) bool) error {
	for v := n.view(); !holds(v); v = n.view() {
		select {
		case <-v.replaced:
		case <-ctx.Done():
			return ctx.Err()
		case <-n.ctx.Done():
			return cmp.Or(n.Failure(), errStopped)
		}
	}
	return nil
}

// inLoop runs work on the loop, and reports whether it did. It must not be called before the node has a group.
func (n *Node) inLoop(work func(*loop)) bool {
	done := make(chan struct{})
	call := func(l *loop) {
		work(l)
		close(done)
	}
	select {
	case n.calls <- call:
		<-done
		return true
	case <-n.ctx.Done():
		return false
	}
}

// fail stops the server. The other nodes go on, and a restart recovers from whatever the disk really has.
func (n *Node) fail(err error) {
	if n.ctx.Err() == nil && n.failure.CompareAndSwap(nil, &err) {
		n.cancel()
		n.setLoading(true) // what memory has can no longer be vouched for
		n.instance.RequestShutdown()
	}
}

func (n *Node) settle(position int64) {
	if position > n.settled.Load() {
		n.settled.Store(position)
		n.options.Server.Settle(position)
		n.settling.Ring()
	}
}

func (n *Node) setLoading(on bool) {
	n.loadingSince.Store(n.engine.Now().UnixMilli())
	n.loading.Store(on)
	n.instance.SetLoading(on)
}

func (n *Node) diskFull() bool {
	if !n.starved.Load() {
		return false
	}
	_, refusal := n.log.journal.Admit()
	return refusal != nil
}
