package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/console"
	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/version"
)

// serve prepares the process and runs a server in it until told to stop.
func serve(store *config.Store, parent *parent) (err error) {
	defer tendHeap()()

	stopProfile, err := startProfile(os.Getenv("SORREL_CPUPROFILE"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopProfile()) }()

	if err := followDir(store); err != nil {
		return err
	}
	log, closeLog, err := openLog(store)
	if err != nil {
		return err
	}
	defer closeLog()

	err = runServer(store, log, parent)
	if err != nil && store.Current().LogFile != "" {
		log.Error("Stopped by an error", "error", err)
	}
	return err
}

// followDir keeps the working directory at the dir setting.
func followDir(store *config.Store) error {
	store.OnChange(func(old, next *config.Values) error {
		if next.Dir == old.Dir {
			return nil
		}
		return os.Chdir(next.Dir)
	})
	return os.Chdir(store.Current().Dir)
}

func runServer(store *config.Store, log *slog.Logger, parent *parent) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, os.Interrupt)
	// Neither a closed terminal nor a closed log pipe is a reason to lose the data.
	signal.Ignore(syscall.SIGHUP, syscall.SIGPIPE)

	cfg := store.Current()
	log.Info("Sorrel is starting", "version", version.Sorrel, "pid", os.Getpid(), "config", store.File())
	for _, notice := range store.Notices() {
		log.Warn(notice)
	}
	cores := runtime.GOMAXPROCS(0)
	runtime.GOMAXPROCS(server.ProcsNeeded(cores, cfg))
	if err := fitMaxClients(store, log); err != nil {
		return err
	}
	srv, err := server.New(server.Options{Config: store, Logger: log, Cores: cores})
	if err != nil {
		return err
	}
	log.Info("The memory limit is set", "maxmemory", cfg.MaxMemory, "bytes", cfg.MaxMemoryBytes(), "policy", cfg.MaxMemoryPolicy)
	if _, err := cluster.Attach(cluster.Options{Options: group.Options{Server: srv, Config: store, Logger: log, Cores: cores}}); err != nil {
		return errors.Join(err, srv.Close())
	}
	if err := srv.Listen(); err != nil {
		return errors.Join(err, srv.Close())
	}
	web, err := console.Start(console.Options{Server: srv, Config: store, Logger: log})
	if err != nil {
		return errors.Join(err, srv.Close())
	}
	defer web.Close()
	// Only now, so that a second start, which fails to listen, spares the first one's file.
	defer writePidFile(cfg, log)()

	manager := findSupervisor(cfg.Supervised)
	if manager == unsupervised && cfg.Supervised != "no" && cfg.Supervised != "auto" {
		log.Warn("The environment shows no such service manager", "supervised", cfg.Supervised)
	}
	loaded := manager.prolong("Loading the data")
	awaitStop(srv, store, log, signals, manager, func() {
		loaded()
		// Tools that wait for Redis look for these words.
		log.Info("Ready to accept connections", "addresses", fmt.Sprint(srv.Addrs()))
		parent.ready()
		if err := manager.ready(); err != nil {
			log.Warn("Cannot tell the service manager that the server is ready", "error", err)
		}
	})
	loaded()
	signal.Stop(signals) // a second signal kills
	if err := manager.stopping(); err != nil {
		log.Warn("Cannot tell the service manager that the server is stopping", "error", err)
	}
	defer manager.prolong("Finishing the files")()
	if err := errors.Join(srv.Failure(), srv.Close()); err != nil {
		return err
	}
	log.Info("Sorrel has stopped")
	return nil
}

// awaitStop calls ready once the data is loaded, and returns when the server is to be closed.
func awaitStop(srv *server.Server, store *config.Store, log *slog.Logger, signals chan os.Signal, manager supervisor, ready func()) {
	loaded := make(chan error, 1)
	go func() { loaded <- srv.AwaitLoaded(context.Background()) }()
	for {
		select {
		case err := <-loaded:
			if err == nil {
				ready()
			}
		case <-srv.ShutdownRequested():
			if srv.Failure() == nil {
				log.Info("Shutting down", "command", "SHUTDOWN")
			}
			return
		case received := <-signals:
			log.Info("Shutting down", "signal", received.String())
			options := store.Current().ShutdownOnSigterm
			if received == os.Interrupt {
				options = store.Current().ShutdownOnSigint
			}
			signal.Reset(os.Interrupt) // a second one kills, even during the last snapshot
			saved := manager.prolong("Saving the data")
			err := srv.PrepareClose(options)
			if saved(); err == nil {
				return
			}
			log.Error("Not shutting down, since data would be lost. SHUTDOWN NOSAVE or FORCE stops anyway", "error", err)
			signal.Notify(signals, os.Interrupt)
		}
	}
}
