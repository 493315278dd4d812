package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/sleep"
)

const (
	// localNodes is the size of a group.
	localNodes = 3
	// localRestartAfter leaves time to look at a group without a node that has been killed.
	localRestartAfter = 5 * time.Second
	localPoll         = 100 * time.Millisecond
)

// localGroups is groups of servers on consecutive loopback ports. Each server is a process, so that one can be killed.
type localGroups struct {
	dir       string
	firstPort int
	groups    int
	// moreFlags returns what a node needs besides its group, its port and its files.
	moreFlags func(port int) []string
	out       io.Writer
}

func (l *localGroups) flagSet(name string) *flag.FlagSet {
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.IntVar(&l.firstPort, "port", 7001, "the first node's port")
	flags.StringVar(&l.dir, "dir", "", "where to keep the data; by default it is deleted at the end")
	return flags
}

// run keeps the nodes running until a signal comes. One that fails before they have been introduced stops them all.
// After that it only stays down, as when the user has removed it from its group.
func (l *localGroups) run(introduce func(context.Context) error) (err error) {
	if l.dir == "" {
		if l.dir, err = os.MkdirTemp("", "sorrel-local-"); err != nil {
			return err
		}
		defer os.RemoveAll(l.dir)
	}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, fail := context.WithCancelCause(interrupted)
	defer fail(nil)
	var running sync.WaitGroup
	var introduced atomic.Bool
	for i := range l.groups * localNodes {
		running.Go(func() {
			if err := l.keepRunning(ctx, i/localNodes, l.firstPort+i); err != nil && introduced.Load() {
				fmt.Fprintln(l.out, "Not restarting:", err)
			} else {
				fail(err)
			}
		})
	}
	if err := introduce(ctx); err != nil {
		fail(err)
	}
	introduced.Store(true)
	if running.Wait(); interrupted.Err() != nil {
		return nil
	}
	return cmp.Or(context.Cause(ctx), errors.New("every node has failed"))
}

// addresses returns those of a group's nodes, at some distance from their client ports.
func (l *localGroups) addresses(which, offset int) (all []string) {
	for i := range localNodes {
		all = append(all, "127.0.0.1:"+strconv.Itoa(l.firstPort+which*localNodes+i+offset))
	}
	return all
}

func (l *localGroups) groupFlags(which int) []string {
	return []string{"--group", strings.Join(l.addresses(which, group.PortOffset), ",")}
}

// keepRunning starts a node again whenever it is killed or shut down, but not if it fails.
func (l *localGroups) keepRunning(ctx context.Context, which, port int) error {
	dir := filepath.Join(l.dir, strconv.Itoa(port))
	program, err := os.Executable()
	if err = errors.Join(err, os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	args := append(l.groupFlags(which), "--bind", "127.0.0.1", "--port", strconv.Itoa(port), "--dir", dir, "--logfile", "log")
	args = append(args, l.moreFlags(port)...)
	for ctx.Err() == nil {
		var complaint strings.Builder
		node := exec.CommandContext(ctx, program, args...)
		node.Stderr = &complaint
		if err := node.Start(); err != nil {
			return err
		}
		fmt.Fprintf(l.out, "Started the node on port %d: pid %d, log %s\n", port, node.Process.Pid, filepath.Join(dir, "log"))
		if _ = node.Wait(); ctx.Err() != nil { // the exit code says the same
			break
		} else if node.ProcessState.ExitCode() > 0 {
			return fmt.Errorf("the node on port %d has failed: %s", port, strings.TrimSpace(complaint.String()))
		}
		fmt.Fprintf(l.out, "The node on port %d has stopped, and starts again in %v\n", port, localRestartAfter)
		sleep.For(ctx, localRestartAfter)
	}
	return nil
}

// awaitLeader returns its address for clients, and what "sorrel group status" prints.
func (l *localGroups) awaitLeader(ctx context.Context, which int) (leader, status string, err error) {
	settings, err := config.Load(l.groupFlags(which), nil)
	if err != nil {
		return "", "", err
	}
	for ; ctx.Err() == nil; sleep.For(ctx, localPoll) {
		var table strings.Builder
		if remote, err := reachGroup(ctx, settings.Current()); err == nil && remote.print(ctx, &table) == nil {
			member, _ := remote.status.Member(remote.status.Leader)
			return member.Client, table.String(), nil
		}
	}
	return "", "", ctx.Err()
}
