package server

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/resp"
)

const (
	startTimeout = 10 * time.Second
	stopTimeout  = 10 * time.Second
	excerptBytes = 2000
)

// A Spec says how to start one of the servers under comparison.
type Spec struct {
	Name      string
	Path      string
	Args, Env []string
	Core      int
	TempDir   string // the parent of each process's working directory
	// KeepDefaults leaves persistence as the server has it by default.
	KeepDefaults bool
}

// A Server is a running process, with a connection for work that is not timed.
type Server struct {
	*resp.Client
	Name string
	Addr netip.AddrPort

	cmd    *exec.Cmd
	exited chan struct{}
}

// AnyPort stands for a free port among a server's arguments.
const AnyPort = "{port}"

// Start starts an empty server on a free loopback port. It has no persistence, unless the arguments or KeepDefaults say so.
func (spec Spec) Start(extraArgs ...string) (*Server, error) {
	addr, err := FreeAddr()
	if err != nil {
		return nil, err
	}
	args := []string{"--bind", addr.Addr().String(), "--port", strconv.Itoa(int(addr.Port())), "--dir", "."}
	if !spec.KeepDefaults {
		args = append(args, "--save", "", "--appendonly", "no")
	}
	for _, arg := range slices.Concat(extraArgs, spec.Args) {
		if arg == AnyPort {
			free, err := FreeAddr()
			if err != nil {
				return nil, err
			}
			arg = strconv.Itoa(int(free.Port()))
		}
		args = append(args, arg)
	}
	s, err := spec.launch(addr, args)
	if err != nil {
		return nil, err
	}
	if err := s.connect(); err != nil {
		defer s.Stop()
		return nil, s.Explain(fmt.Errorf("starting: %w", err))
	}
	return s, nil
}

// StartOnListener starts a program that knows no commands, and finds its listening socket as descriptor 3.
// The Server has no Client.
func (spec Spec) StartOnListener() (*Server, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	defer func() { _ = listener.Close() }() // the child has its own descriptor
	file, err := listener.File()
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return spec.launch(netip.MustParseAddrPort(listener.Addr().String()), spec.Args, file)
}

func (spec Spec) launch(addr netip.AddrPort, args []string, files ...*os.File) (*Server, error) {
	dir, err := os.MkdirTemp(spec.TempDir, "server-")
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }() // the child has its own descriptor

	cmd := exec.Command(spec.Path, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), spec.Env...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, files
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := startPinned(cmd, spec.Core); err != nil {
		return nil, fmt.Errorf("starting %s: %w", spec.Name, err)
	}
	s := &Server{Name: spec.Name, Addr: addr, cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Explain reports the status
		close(s.exited)
	}()
	return s, nil
}

// FreeAddr returns a loopback address that was free a moment ago.
func FreeAddr() (netip.AddrPort, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return netip.AddrPort{}, err
	}
	addr, err := netip.ParseAddrPort(listener.Addr().String())
	return addr, errors.Join(err, listener.Close())
}

func (s *Server) connect() (err error) {
	deadline := time.Now().Add(startTimeout)
	for {
		if s.Client, err = resp.Dial(s.Addr); err == nil {
			break
		}
		if s.exitsWithin(2*time.Millisecond) || time.Now().After(deadline) {
			return err
		}
	}
	// Another server may have taken the port, and must not be filled or flushed.
	info, err := s.Info("server")
	if err == nil && info["process_id"] != strconv.Itoa(s.PID()) {
		err = fmt.Errorf("INFO at %s gives process_id %q, not %d", s.Addr, info["process_id"], s.PID())
	}
	return err
}

// Dir returns the directory that was made for the process.
func (s *Server) Dir() string { return s.cmd.Dir }

// PID returns the process's id.
func (s *Server) PID() int { return s.cmd.Process.Pid }

// Stop ends the process, gently at first so that it can write a profile.
func (s *Server) Stop() {
	if s.Client != nil {
		s.Close()
	}
	_ = s.cmd.Process.Signal(syscall.SIGTERM) // fails only if it has exited
	if !s.exitsWithin(stopTimeout) {
		_ = s.cmd.Process.Kill()
		<-s.exited
	}
}

// Explain adds the server's name to err, and its log if it has died.
func (s *Server) Explain(err error) error {
	if !s.exitsWithin(200 * time.Millisecond) {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	log, _ := os.ReadFile(filepath.Join(s.cmd.Dir, "log")) // err matters more
	if len(log) > 2*excerptBytes {
		// A Go crash gives its cause first, and Redis gives it last.
		log = slices.Concat(log[:excerptBytes], []byte("\n...\n"), log[len(log)-excerptBytes:])
	}
	return fmt.Errorf("%s: %w; it ended with %v:\n%s", s.Name, err, s.cmd.ProcessState, log)
}

func (s *Server) exitsWithin(d time.Duration) bool {
	select {
	case <-s.exited:
		return true
	case <-time.After(d):
		return false
	}
}
