package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/sorreldb/sorrel/internal/config"
)

// Go cannot fork, so a daemon is this program run again. It finds daemonEnv in
// its environment, and reports on reportFD either readyReport or an error.
const (
	daemonEnv   = "SORREL_DAEMON_SETTINGS"
	reportFD    = 3
	readyReport = "ready"
)

// daemonize returns once the background server is listening or has failed.
func daemonize(args []string, stdin io.Reader, store *config.Store) error {
	program, err := os.Executable()
	if err != nil {
		return fmt.Errorf("daemonize: %w", err)
	}
	reports, childEnd, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("daemonize: %w", err)
	}
	defer func() { _ = reports.Close() }()

	child := exec.Command(program, args...)
	child.Env = append(os.Environ(), daemonEnv+"="+fingerprint(store))
	child.Stdin = stdin
	child.ExtraFiles = []*os.File{childEnd}
	if err := errors.Join(startDetached(child), childEnd.Close()); err != nil {
		return fmt.Errorf("daemonize: %w", err)
	}
	report, err := io.ReadAll(reports)
	if err != nil {
		return fmt.Errorf("daemonize: %w", err)
	}
	if string(report) == readyReport {
		return nil
	}
	exit := child.Wait()
	if len(report) == 0 {
		return fmt.Errorf("daemonize: the server ended before it was listening: %w", exit)
	}
	return errors.New(string(report))
}

func fingerprint(store *config.Store) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", store.Get("*"))))
}

// A parent is the process that waits in daemonize for this one. It is nil in a
// foreground server, and its methods then do nothing.
type parent struct {
	reports     *os.File
	fingerprint string
}

func inheritParent() *parent {
	fingerprint := os.Getenv(daemonEnv)
	if fingerprint == "" {
		return nil
	}
	return &parent{os.NewFile(reportFD, "report pipe"), fingerprint}
}

// checkSettings catches a file that can be read only once, such as a shell's
// <(...), which would leave the daemon silently on the defaults.
func (p *parent) checkSettings(store *config.Store) error {
	if p != nil && p.fingerprint != fingerprint(store) {
		return errors.New(`daemonize: the settings changed when read again; use a regular file, or "-" for standard input`)
	}
	return nil
}

func (p *parent) ready()         { p.report(readyReport) }
func (p *parent) fail(err error) { p.report(err.Error()) }

// report delivers only the first report. If the parent has gone, no one is left to tell.
func (p *parent) report(text string) {
	if p != nil {
		_, _ = p.reports.WriteString(text)
		_ = p.reports.Close()
	}
}
