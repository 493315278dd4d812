package group

import (
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/internal/testkit"
)

var namespaces = flag.Bool("namespaces", false, "run real processes in network namespaces, which needs root, ip and nft")

// lab is three machines on a bridge, where the clients are. Each of the four is a namespace of its own, so the host's
// interfaces and rules are never touched.
type lab struct {
	t      *testing.T
	prefix string
	dir    string
	// programs returns the command lines of a machine, the one with the data first.
	programs  func(l *lab, node int) [][]string
	processes [worldSize][]*exec.Cmd
}

func (l *lab) namespace(node int) string { return fmt.Sprint(l.prefix, node) }
func (l *lab) hub() string               { return l.prefix + "hub" }
func (l *lab) home(node int) string      { return filepath.Join(l.dir, fmt.Sprint(node)) }

// hostOf is in a range that is reserved for examples.
func hostOf(node int) string { return fmt.Sprint("192.0.2.", node+1) }

func (l *lab) ip(format string, args ...any) {
	l.t.Helper()
	if out, err := exec.Command("ip", strings.Fields(fmt.Sprintf(format, args...))...).CombinedOutput(); err != nil {
		l.t.Fatalf("ip %s: %v\n%s", fmt.Sprintf(format, args...), err, out)
	}
}

func (l *lab) addNamespace(name string) {
	l.ip("netns add %s", name)
	l.t.Cleanup(func() { l.ip("netns delete %s", name) })
	l.ip("-n %s link set lo up", name)
}

func newLab(t *testing.T, programs func(*lab, int) [][]string) *lab {
	testkit.Program(t, "ip")
	testkit.Program(t, "nft")
	l := &lab{t: t, prefix: fmt.Sprintf("%s-%d-", filepath.Base(t.Name()), os.Getpid()), dir: t.TempDir(), programs: programs}
	l.addNamespace(l.hub())
	l.ip("-n %s link add bridge0 up type bridge", l.hub())
	l.ip("-n %s address add %s/24 dev bridge0", l.hub(), hostOf(99))
	for node := range worldSize {
		name := l.namespace(node)
		l.addNamespace(name)
		l.ip("-n %s link add port%d type veth peer name eth0 netns %s", l.hub(), node, name)
		l.ip("-n %s link set port%d master bridge0 up", l.hub(), node)
		l.ip("-n %s address add %s/24 dev eth0", name, hostOf(node))
		l.ip("-n %s link set eth0 up", name)
		l.ip("netns exec %s nft add table ip faults", name)
		l.ip("netns exec %s nft add chain ip faults input { type filter hook input priority 0 ; }", name)
		must(t, os.Mkdir(l.home(node), 0o700))
		t.Cleanup(func() {
			if l.kill(node); t.Failed() {
				log, _ := os.ReadFile(filepath.Join(l.home(node), "log"))
				t.Logf("the end of node %d's log:\n%s", node, log[max(0, len(log)-6000):])
			}
		})
	}
	for node := range worldSize {
		l.start(node)
	}
	return l
}

func (l *lab) addresses() (clients, sentinels []string) {
	for node := range worldSize {
		clients, sentinels = append(clients, hostOf(node)+":6379"), append(sentinels, hostOf(node)+":26379")
	}
	return clients, sentinels
}

// dial connects from the hub, on a thread that ends with the goroutine.
func (l *lab) dial(address string) (conn net.Conn, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		var hub *os.File
		if hub, err = os.Open(filepath.Join("/run/netns", l.hub())); err != nil {
			return
		}
		defer hub.Close()
		if err = unix.Setns(int(hub.Fd()), unix.CLONE_NEWNET); err == nil {
			conn, err = net.DialTimeout("tcp", address, time.Second)
		}
	}()
	<-done
	return conn, err
}

func (l *lab) start(node int) {
	log, err := os.OpenFile(filepath.Join(l.home(node), "log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(l.t, err)
	defer log.Close()
	for _, program := range l.programs(l, node) {
		process := exec.Command("ip", append([]string{"netns", "exec", l.namespace(node)}, program...)...)
		process.Dir, process.Stdout, process.Stderr = l.home(node), log, log
		must(l.t, process.Start())
		l.processes[node] = append(l.processes[node], process)
	}
}

func (l *lab) end(node int, signal syscall.Signal) {
	for _, process := range l.processes[node] {
		_ = process.Process.Signal(signal)
		if _ = process.Wait(); process.ProcessState.ExitCode() > 0 {
			l.t.Errorf("node %d has ended with %v", node, process.ProcessState)
		}
	}
	l.processes[node] = nil
}

func (l *lab) kill(node int)   { l.end(node, syscall.SIGKILL) }
func (l *lab) stop(node int)   { l.end(node, syscall.SIGTERM) }
func (l *lab) pause(node int)  { must(l.t, l.processes[node][0].Process.Signal(syscall.SIGSTOP)) }
func (l *lab) resume(node int) { must(l.t, l.processes[node][0].Process.Signal(syscall.SIGCONT)) }

func (l *lab) cut(from, to int) {
	l.ip("netns exec %s nft add rule ip faults input ip saddr %s drop", l.namespace(to), hostOf(from))
}

func (l *lab) heal() {
	for node := range worldSize {
		l.ip("netns exec %s nft flush chain ip faults input", l.namespace(node))
	}
}

// TestInNamespaces puts Sorrel, and Redis with Sentinel, through the same faults. Both sync every write, and suspect a
// leader after half a second.
func TestInNamespaces(t *testing.T) {
	if !*namespaces {
		t.Skip("this needs -namespaces")
	}
	full := campaign{faults: allFaults(), rounds: *rounds, harmFor: 1500 * time.Millisecond, pause: 10 * time.Millisecond}
	t.Run("sorrel", func(t *testing.T) {
		t.Parallel()
		binary := filepath.Join(t.TempDir(), "sorrel")
		if out, err := exec.Command("go", "build", "-o", binary, "../../cmd/sorrel").CombinedOutput(); err != nil {
			t.Fatalf("building sorrel: %v\n%s", err, out)
		}
		full.run(t, newLab(t, func(_ *lab, node int) [][]string {
			return [][]string{{
				binary, "--bind", hostOf(node), "--protected-mode", "no", "--auto-aof-rewrite-min-size", "256kb",
				"--group", hostOf(0) + ":16379", hostOf(1) + ":16379", hostOf(2) + ":16379", "--group-secret", testSecret,
				"--group-sentinel-port", "26379", "--group-follower-reads", "no",
			}}
		})).MustBeClean(t, *seed)
	})
	for name, more := range map[string]string{"redis": "", "guarded-redis": "min-replicas-to-write 1\nmin-replicas-max-lag 1\n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			full.run(t, newLab(t, func(l *lab, node int) [][]string { return redisWithSentinel(l, node, more) }))
		})
	}
}

// redisWithSentinel keeps its settings in files, since Sentinel rewrites them to remember who leads.
func redisWithSentinel(l *lab, node int, more string) [][]string {
	redis, common := testkit.Program(l.t, "redis-server"), fmt.Sprintf("bind %s\nprotected-mode no\n", hostOf(node))
	data := "appendonly yes\nappendfsync always\nsave \"\"\nrepl-diskless-sync-delay 0\n" + more
	if node > 0 {
		data += "replicaof " + hostOf(0) + " 6379\n"
	}
	sentinel := "port 26379\nsentinel monitor mymaster " + hostOf(0) + " 6379 2\n" +
		"sentinel down-after-milliseconds mymaster 500\nsentinel failover-timeout mymaster 2000\n"
	for name, text := range map[string]string{"redis.conf": data, "sentinel.conf": sentinel} {
		if _, err := os.Stat(filepath.Join(l.home(node), name)); err != nil {
			must(l.t, os.WriteFile(filepath.Join(l.home(node), name), []byte(common+text), 0o600))
		}
	}
	return [][]string{{redis, "./redis.conf"}, {redis, "./sentinel.conf", "--sentinel"}}
}
