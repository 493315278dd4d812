package command

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"time"

	"github.com/sorreldb/sorrel/internal/replica"
	"github.com/sorreldb/sorrel/internal/script"
)

// replicationHost is the server as its replication sees it.
type replicationHost struct{ *Instance }

func (in *Instance) startReplication() {
	in.replication = replica.New(replica.Options{
		Config: in.config, Logger: in.logger, Engine: in.engine, Store: in.store, Host: replicationHost{in},
	})
	in.topology = in.replication
}

func (in *Instance) inGroup() bool { return in.keeper != Keeper(in.store) }

func (h replicationHost) Restrict(r replica.Restrictions) {
	// This is called often, and every command reads the same word.
	for state, on := range [...]bool{r.Writable, r.Stale, r.FewReplicas && !h.inGroup()} {
		if state := [...]special{writableReplica, stale, fewReplicas}[state]; on != (h.state()&state != 0) {
			h.setSpecial(state, on)
		}
	}
}

func (h replicationHost) HoldWrites(on bool)               { h.holdWrites(on) }
func (h replicationHost) PrimaryTLS() (*tls.Config, error) { return h.host.PrimaryTLS() }

func (h replicationHost) Settled(position int64, wake func()) bool {
	return h.host.Settled(position, wake)
}

func (h replicationHost) CheckLibraries(sources []string) error {
	return CheckLibraries(sources, h.logger)
}

// CheckLibraries returns the reason that a set of libraries could not be loaded.
func CheckLibraries(sources []string, logger *slog.Logger) error {
	if len(sources) == 0 {
		return nil
	}
	deadline := time.Now().Add(maxSavedLibraryLoadTime * time.Duration(len(sources)))
	return script.New(script.Options{Logger: logger}).Functions.Restore(sources, script.Flush, func() error {
		if time.Now().After(deadline) {
			return errors.New("its code does not end")
		}
		return nil
	})
}
