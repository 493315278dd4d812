package main

import (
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
	"syscall"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/group"
)

const (
	localNodes     = 3
	sentinelOffset = 20000
	// localRestartAfter leaves time to look at the group without a node that has been killed.
	localRestartAfter = 5 * time.Second
)

// localGroup is three servers on loopback, each a process, so that one can be killed.
type localGroup struct {
	dir       string
	firstPort int
	out       io.Writer
}

// runLocalGroup is "sorrel group local".
func runLocalGroup(args []string, out io.Writer) (err error) {
	g, flags := localGroup{out: out}, flag.NewFlagSet("sorrel group local", flag.ContinueOnError)
	flags.IntVar(&g.firstPort, "port", 7001, "the first node's port")
	flags.StringVar(&g.dir, "dir", "", "where to keep the data; by default it is deleted at the end")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return nil
	} else if last := 65536 - sentinelOffset - localNodes; err != nil || flags.NArg() > 0 || g.firstPort < 1 || g.firstPort > last {
		return fmt.Errorf("usage: sorrel group local [--port 1 to %d] [--dir DIR]", last)
	}
	if g.dir == "" {
		if g.dir, err = os.MkdirTemp("", "sorrel-group-"); err != nil {
			return err
		}
		defer os.RemoveAll(g.dir)
	}

	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, fail := context.WithCancelCause(interrupted)
	defer fail(nil)
	var running sync.WaitGroup
	for i := range localNodes {
		running.Go(func() { fail(g.keepRunning(ctx, g.firstPort+i)) })
	}
	if err := g.introduce(ctx); err != nil {
		fail(err)
	}
	if running.Wait(); interrupted.Err() != nil {
		return nil
	}
	return context.Cause(ctx)
}

func (g localGroup) addresses(offset int) (all []string) {
	for i := range localNodes {
		all = append(all, "127.0.0.1:"+strconv.Itoa(g.firstPort+i+offset))
	}
	return all
}

func (g localGroup) groupFlags() []string {
	return []string{"--group", strings.Join(g.addresses(group.PortOffset), ",")}
}

// keepRunning starts a node again whenever it is killed or shut down, but not if it fails.
func (g localGroup) keepRunning(ctx context.Context, port int) error {
	dir := filepath.Join(g.dir, strconv.Itoa(port))
	program, err := os.Executable()
	if err = errors.Join(err, os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	for ctx.Err() == nil {
		var complaint strings.Builder
		node := exec.CommandContext(ctx, program, append(g.groupFlags(), "--bind", "127.0.0.1", "--port", strconv.Itoa(port),
			"--group-sentinel-port", strconv.Itoa(port+sentinelOffset), "--dir", dir, "--logfile", "log")...)
		node.Stderr = &complaint
		if err := node.Start(); err != nil {
			return err
		}
		fmt.Fprintf(g.out, "Started the node on port %d: pid %d, log %s\n", port, node.Process.Pid, filepath.Join(dir, "log"))
		if _ = node.Wait(); ctx.Err() != nil { // the exit code says the same
			break
		} else if node.ProcessState.ExitCode() > 0 {
			return fmt.Errorf("the node on port %d has failed: %s", port, strings.TrimSpace(complaint.String()))
		}
		fmt.Fprintf(g.out, "The node on port %d has stopped, and starts again in %v\n", port, localRestartAfter)
		select {
		case <-ctx.Done():
		case <-time.After(localRestartAfter):
		}
	}
	return nil
}

// introduce waits for a leader, and says what to try.
func (g localGroup) introduce(ctx context.Context) error {
	settings, err := config.Load(g.groupFlags(), nil)
	if err != nil {
		return err
	}
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		var table strings.Builder
		remote, err := reachGroup(ctx, settings.Current())
		if err != nil || remote.print(ctx, &table) != nil {
			continue
		}
		leader, _ := remote.status.Member(remote.status.Leader)
		fmt.Fprintf(g.out, `
%s
Write to the leader:  redis-cli -u redis://%s
Or give a client the Sentinel addresses %s and the master name mymaster.
Kill the leader, then look:  sorrel group status %s
Ctrl-C stops the group.
`, &table, leader.Client, strings.Join(g.addresses(sentinelOffset), ", "), strings.Join(g.groupFlags(), " "))
		break
	}
	return nil
}
