package server

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/persist"
)

// Start takes the data directory and begins to load it, unless that has been done. Listen and Serve call it once
// they have their addresses, so a server that cannot listen leaves the directory alone.
func (s *Server) Start() error { return s.startWith(s.instance.Start) }

func (s *Server) startWith(start func() error) error {
	s.starting.Do(func() {
		s.startErr = start()
		close(s.started)
	})
	return s.startErr
}

// AwaitLoaded waits until clients no longer get -LOADING, and returns the reason if they always would.
func (s *Server) AwaitLoaded(ctx context.Context) error { return s.instance.Keeper().AwaitLoaded(ctx) }

// Failure returns the reason that the data could not be loaded, if that is why the server asks to be shut down.
func (s *Server) Failure() error { return s.instance.Keeper().Failure() }

// PrepareClose does what SHUTDOWN with these options does before the server closes. After an error it should go on.
func (s *Server) PrepareClose(options []string) error {
	stop := command.ParseStopOptions(options)
	if s.config.Current().AppendOnly && !stop.Save || stop.Force {
		// Nothing can refuse this stop, so a script that never ends must not hold it up.
		defer time.AfterFunc(drainPatience, s.instance.CutOffScripts).Stop()
	}
	return s.instance.PrepareStop(stop, slices.Contains(options, "now"))
}

// Offline runs work on the persistence of a server that is never started, to check or replace its data.
func Offline(settings *config.Store, logger *slog.Logger, disk persist.Disk, work func(*persist.Store) error) error {
	instance, err := command.NewInstance(command.Options{Config: settings, Logger: logger, Cores: runtime.GOMAXPROCS(0), Disk: disk})
	if err != nil {
		return err
	}
	return errors.Join(work(instance.Store()), instance.Close())
}

// Unready returns the reason that clients should be sent elsewhere, or nil.
func (s *Server) Unready() error {
	if s.draining.Load() {
		return errors.New("the server is stopping")
	}
	return s.instance.Unready()
}
