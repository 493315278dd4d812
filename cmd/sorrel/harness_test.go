//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

const readyLine = "Ready to accept connections"

// binary is the real program, built once by TestMain.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "sorrel-bin")
	if err != nil {
		panic(err)
	}
	binary = filepath.Join(dir, "sorrel")
	status := 1
	if out, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building sorrel: %v\n%s", err, out)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// A program is one run of the binary, in a directory of its own.
type program struct {
	*exec.Cmd
	t    *testing.T
	addr string
}

func command(t *testing.T, args ...string) *program {
	ctx, cancel := context.WithTimeout(t.Context(), testkit.Timeout)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "NOTIFY_SOCKET=", "UPSTART_JOB=", "SORREL_CPUPROFILE=", "SORREL_DEFAULT_BIND=")
	return &program{Cmd: cmd, t: t}
}

// onFreePort is command for a server on loopback.
func onFreePort(t *testing.T, args ...string) *program {
	port := testkit.FreePort(t)
	p := command(t, append(args, "--bind", "127.0.0.1", "--port", port)...)
	p.addr = "127.0.0.1:" + port
	return p
}

// start runs the program with its output in the file "out".
func (p *program) start() {
	p.t.Helper()
	out, err := os.Create(p.path("out"))
	must(p.t, err)
	p.Stdout, p.Stderr = out, out
	must(p.t, p.Start())
	must(p.t, out.Close())
	p.t.Cleanup(func() {
		_ = p.Process.Kill()
		_ = p.Wait()
		if p.t.Failed() {
			p.t.Logf("the output is\n%s", p.read("out"))
		}
	})
}

func (p *program) path(name string) string { return filepath.Join(p.Dir, name) }

func (p *program) read(name string) string {
	text, _ := os.ReadFile(p.path(name))
	return string(text)
}

func (p *program) exists(name string) bool {
	_, err := os.Stat(p.path(name))
	return err == nil
}

func (p *program) await(name, text string) {
	p.t.Helper()
	testkit.Eventually(p.t, name+" has "+text, func() bool { return strings.Contains(p.read(name), text) })
}

// do sends one command on a new connection and checks the reply.
func (p *program) do(want string, args ...string) {
	p.t.Helper()
	if got := testkit.Dial(p.t, p.addr).Do(args...).String(); got != want {
		p.t.Errorf("%q: %s, want %s", args, got, want)
	}
}

func (p *program) shutdown() {
	p.t.Helper()
	if reply, err := testkit.Dial(p.t, p.addr).TryDo("SHUTDOWN"); err == nil {
		p.t.Fatalf("SHUTDOWN replied %s", reply)
	}
}

// fails runs the program and expects status 1 with these parts in the message.
func (p *program) fails(parts ...string) {
	p.t.Helper()
	var stderr bytes.Buffer
	p.Stderr = &stderr
	_ = p.Run()
	for _, part := range parts {
		if p.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), part) {
			p.t.Errorf("%v with %q, want status 1 with %q", p.ProcessState, &stderr, part)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
