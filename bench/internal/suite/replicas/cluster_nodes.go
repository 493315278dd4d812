package replicas

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

const clusterPatience = 2 * time.Minute

// A topology is the size of each group, and a peer's durability. Sorrel's groups always sync their logs.
type topology struct {
	name     string
	nodes    int
	peerArgs []string
}

// twoGroups is a cluster whose first group has every slot, all on the servers' core.
type twoGroups struct {
	spec   server.Spec
	groups [2]trio
	// addresses has a group port of each of Sorrel's.
	addresses [2]string
}

func (c *twoGroups) leader(group int) *server.Server { return c.groups[group].servers[0] }

func (c *twoGroups) stop() {
	c.groups[1].stop()
	c.groups[0].stop()
}

func (c *twoGroups) start(shape topology, ours bool) error {
	for i := range c.groups {
		var nodes []string
		for range shape.nodes {
			addr, err := server.FreeAddr()
			if err != nil {
				return err
			}
			nodes = append(nodes, addr.String())
		}
		c.addresses[i] = nodes[0]
		for _, node := range nodes {
			_, port, _ := strings.Cut(node, ":")
			args := slices.Concat(shape.peerArgs, peerNodeArgs(port))
			if ours {
				args = append(rig.Journalled("always"), "--cluster-enabled", "yes", "--group", strings.Join(nodes, ","), "--group-port", port)
			}
			s, err := c.spec.Start(args...)
			if err != nil {
				return err
			}
			if c.groups[i].servers = append(c.groups[i].servers, s); !ours {
				if err := c.join(s, i, port); err != nil {
					return err
				}
			}
		}
		if err := c.groups[i].awaitLevel(); err != nil {
			return err
		}
	}
	if ours {
		if err := c.administer("create", c.addresses[0]); err != nil {
			return err
		}
		return awaitClusterUp(c.leader(0))
	}
	return rig.All(slices.Concat(c.groups[0].servers, c.groups[1].servers), func(s *server.Server) error {
		return awaitReply(s, fmt.Sprintf("cluster_known_nodes:%d\r", 2*shape.nodes), "CLUSTER", "INFO")
	})
}

func peerNodeArgs(busPort string) []string {
	return []string{
		"--cluster-enabled", "yes", "--cluster-port", busPort, "--cluster-allow-replica-migration", "no",
		"--auto-aof-rewrite-percentage", "0", "--repl-diskless-sync-delay", "0",
	}
}

// join gives a peer's new node its place.
func (c *twoGroups) join(s *server.Server, group int, busPort string) error {
	if s == c.leader(0) {
		return rig.TakeAllSlots(s)
	}
	if _, err := c.leader(0).Do("CLUSTER", "MEET", s.Addr.Addr().String(), strconv.Itoa(int(s.Addr.Port())), busPort); err != nil {
		return err
	}
	if err := awaitClusterUp(s); err != nil || s == c.leader(group) {
		return err
	}
	id, err := c.leader(group).Do("CLUSTER", "MYID")
	if err == nil {
		err = awaitReply(s, "OK", "CLUSTER", "REPLICATE", id)
	}
	return err
}

func awaitClusterUp(s *server.Server) error {
	return awaitReply(s, "cluster_state:ok", "CLUSTER", "INFO")
}

func awaitReply(s *server.Server, part string, command ...string) error {
	return eventually(func() error {
		reply, err := s.Do(command...)
		if err == nil && !strings.Contains(reply, part) {
			err = fmt.Errorf("%v gives %q, without %q", command, reply, part)
		}
		return err
	})
}

func eventually(try func() error) error {
	for deadline := time.Now().Add(clusterPatience); ; time.Sleep(10 * time.Millisecond) {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

func runTool(path string, args ...string) error {
	if output, err := exec.Command(path, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %v: %w\n%s", path, args, err, output[max(len(output)-2000, 0):])
	}
	return nil
}

func (c *twoGroups) administer(verb, node string) error {
	return runTool(c.spec.Path, "cluster", verb, node, "--group", c.addresses[0])
}

func (c *twoGroups) add() error { return c.administer("add", c.addresses[1]) }

func (c *twoGroups) reshard(options ...string) error {
	from, err1 := c.leader(0).Do("CLUSTER", "MYID")
	to, err2 := c.leader(1).Do("CLUSTER", "MYID")
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	return runTool(filepath.Join(filepath.Dir(c.spec.Path), "redis-cli"), append([]string{
		"--cluster", "reshard", c.leader(0).Addr.String(), "--cluster-from", from, "--cluster-to", to,
		"--cluster-slots", strconv.Itoa(slotCount / 2), "--cluster-yes",
	}, options...)...)
}

func (c *twoGroups) migrate() error {
	last := strconv.Itoa(slotCount/2 - 1)
	if _, err := c.leader(1).Do("CLUSTER", "MIGRATION", "IMPORT", "0", last); err != nil {
		return err
	}
	return awaitReply(c.leader(1), " 0-"+last+"\n", "CLUSTER", "NODES")
}

// awaitHalves checks that each group has about half the keys, and none is lost or doubled. Redis drops them later.
func (c *twoGroups) awaitHalves(keys int) error {
	return eventually(func() error {
		counts, err := rig.Each([]*server.Server{c.leader(0), c.leader(1)}, rig.KeyCount)
		if err == nil && (counts[0]+counts[1] != keys || slices.Min(counts) < keys*45/100) {
			err = fmt.Errorf("the groups have %v of %d keys", counts, keys)
		}
		return err
	})
}
