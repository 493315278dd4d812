//go:build unix

package main

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/version"
)

func TestHelpAndVersion(t *testing.T) {
	for flag, want := range map[string]string{
		"-h": "Usage:", "--help": "Usage:", "-v": "v=" + version.Sorrel, "--version": "v=" + version.Sorrel,
	} {
		if out, err := command(t, flag).Output(); err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: %q, %v", flag, out, err)
		}
	}
}

func TestEverySubcommandHasHelp(t *testing.T) {
	for _, sub := range subcommands() {
		command(t, sub.name, "--help").succeeds("Usage: sorrel " + sub.name)
	}
	command(t, "group", "status", "-h").succeeds("Usage: sorrel group")
}

func TestCleanStop(t *testing.T) {
	for name, stop := range map[string]func(*program){
		"SIGTERM":  func(p *program) { must(p.t, p.Process.Signal(syscall.SIGTERM)) },
		"SIGINT":   func(p *program) { must(p.t, p.Process.Signal(syscall.SIGINT)) },
		"SHUTDOWN": (*program).shutdown,
	} {
		t.Run(name, func(t *testing.T) {
			p := onFreePort(t, "--dir", "data", "--pidfile", "pid", "--unixsocket", "sock")
			p.Env = append(p.Env, "SORREL_CPUPROFILE=cpu.prof")
			must(t, os.Mkdir(p.path("data"), 0o700))
			p.start()
			p.await("out", readyLine)
			must(t, p.Process.Signal(syscall.SIGHUP))
			p.do("+PONG", "PING")
			if got := p.read("data/pid"); got != fmt.Sprintln(p.Process.Pid) || !p.exists("data/sock") {
				t.Errorf("the PID file holds %q; the socket exists: %v", got, p.exists("data/sock"))
			}
			stop(p)
			must(t, p.Wait())
			p.await("out", "loses no acknowledged write")
			p.await("out", "Sorrel has stopped")
			if p.exists("data/pid") || p.exists("data/sock") || p.read("cpu.prof") == "" {
				t.Error("the PID file or socket remains, or the profile is missing")
			}
		})
	}
}

func TestClientsPastTheLimitOnOpenFilesAreRefused(t *testing.T) {
	const limit = 100
	p := onFreePort(t, "--io-loops", "1")
	p.Env = append(p.Env, "GOMAXPROCS=2")
	p.Path, p.Args = "/bin/sh", append([]string{"sh", "-c", fmt.Sprintf(`ulimit -n %d && exec "$0" "$@"`, limit)}, p.Args...)
	p.start()
	p.await("out", readyLine)
	first := testkit.Dial(t, p.addr)
	for range limit {
		testkit.Dial(t, p.addr)
	}
	if got := testkit.Dial(t, p.addr).Receive().Text; got != "ERR max number of clients reached" {
		t.Errorf("a client too many got %q", got)
	}
	if got := first.Do("CONFIG", "SET", "maxclients", strconv.Itoa(limit)).Text; !strings.Contains(got, "not able to handle") {
		t.Errorf("raising maxclients gave %q", got)
	}
}

func TestRefusedStarts(t *testing.T) {
	onFreePort(t, "--prot", "1").fails("command line: prot: unknown directive")
	onFreePort(t, "none.conf").fails("none.conf")
	onFreePort(t, "--user", "a", "on", "+nope").fails("command line: user: rule 2: Unknown command")
	onFreePort(t, "--tls-port", "1").fails("tls-cert-file")
	onFreePort(t, "--dir", "gone").fails("dir: ", "gone")
	onFreePort(t, "--logfile", "gone/log").fails("logfile: ", "gone/log")
}

func TestDaemonize(t *testing.T) {
	p := onFreePort(t, "-", "--pidfile", "pid", "--logfile", "log")
	p.Stdin = strings.NewReader("daemonize yes\nhz 33\n")
	// This would also hang if the daemon kept the output pipe open.
	if out, err := p.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	pid, err := strconv.Atoi(strings.TrimSpace(p.read("pid")))
	must(t, err)
	t.Cleanup(func() {
		if p.exists("pid") {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	p.do(`["hz" "33"]`, "CONFIG", "GET", "hz")

	_, port, _ := net.SplitHostPort(p.addr)
	second := command(t, "--daemonize", "yes", "--bind", "127.0.0.1", "--port", port, "--pidfile", p.path("pid"))
	second.fails("address already in use")
	if got := p.read("pid"); got != fmt.Sprintln(pid) {
		t.Errorf("the failed start left %q in the PID file", got)
	}

	p.shutdown()
	p.await("log", "Sorrel has stopped")
}

func TestDaemonizeRefusesFileThatReadsOnce(t *testing.T) {
	p := onFreePort(t, "/dev/stdin", "--daemonize", "yes")
	p.Stdin = strings.NewReader("hz 33\n")
	p.fails("use a regular file")
}

func TestLogFollowsRotationAndLevel(t *testing.T) {
	p := onFreePort(t, "--logfile", "log", "--loglevel", "warning", "--pidfile", "gone/a\nforged")
	p.start()
	p.await("log", `gone/a\nforged`)
	must(t, os.Rename(p.path("log"), p.path("log.1")))
	p.do("+OK", "CONFIG", "SET", "loglevel", "notice")
	p.shutdown()
	must(t, p.Wait())
	if old := p.read("log.1"); strings.Contains(old, "level=INFO") || strings.Contains(old, "\nforged") {
		t.Errorf("the old log is\n%s", old)
	}
	p.await("log", "Sorrel has stopped")
}

func TestWorkingDirectoryFollowsDir(t *testing.T) {
	p := onFreePort(t, "--save", "", "--appendonly", "no", "--enable-protected-configs", "yes", "--pidfile", "pid")
	must(t, os.Mkdir(p.path("next"), 0o700))
	p.start()
	p.await("out", readyLine)
	p.do("+OK", "CONFIG", "SET", "dir", "next")
	// Only Linux shows another process's directory.
	if cwd, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", p.Process.Pid)); err == nil && !strings.HasSuffix(cwd, "/next") {
		t.Errorf("the server works in %s", cwd)
	}
	p.shutdown()
	must(t, p.Wait())
	if p.exists("pid") {
		t.Error("the PID file remains in the first directory")
	}
}

func TestSystemdIsNotified(t *testing.T) {
	p := onFreePort(t, "--supervised", "auto", "--daemonize", "yes")
	manager, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: p.path("n")})
	must(t, err)
	defer func() { _ = manager.Close() }()
	must(t, manager.SetDeadline(time.Now().Add(testkit.Timeout)))
	expect := func(want string) {
		for message, n := make([]byte, 256), 0; !strings.Contains(string(message[:n]), want); {
			if n, err = manager.Read(message); err != nil {
				t.Fatalf("waiting for %q: %v", want, err)
			}
		}
	}
	p.Env = append(p.Env, "NOTIFY_SOCKET="+p.path("n"))
	p.start()
	expect("STATUS=Loading the data\nEXTEND_TIMEOUT_USEC=")
	expect("READY=1")
	p.do("+PONG", "PING")
	// The signal reaches the server only if it stayed in the foreground.
	must(t, p.Process.Signal(syscall.SIGTERM))
	expect("STATUS=Saving the data\nEXTEND_TIMEOUT_USEC=")
	expect("STOPPING=1")
	must(t, p.Wait())
}

func TestUpstartSeesAStop(t *testing.T) {
	p := onFreePort(t, "--supervised", "upstart")
	p.Env = append(p.Env, "UPSTART_JOB=sorrel")
	p.start()
	var status syscall.WaitStatus
	if _, err := syscall.Wait4(p.Process.Pid, &status, syscall.WUNTRACED, nil); err != nil || status.Exited() || status.Signaled() {
		t.Fatalf("status %#x, %v", status, err)
	}
	must(t, p.Process.Signal(syscall.SIGCONT))
	p.do("+PONG", "PING")
}
