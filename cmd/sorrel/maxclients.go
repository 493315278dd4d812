package main

import (
	"fmt"
	"log/slog"
	"runtime"
	"strconv"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/console"
)

// Descriptors that are not for clients: listeners, the log and other files, and a loop's own.
const (
	reservedFiles = 32
	filesPerLoop  = 2
)

// fitMaxClients keeps maxclients within the limit on open files, so that a client too many is told so.
// It would otherwise wait unanswered, while the server could open no file.
func fitMaxClients(store *config.Store, log *slog.Logger) error {
	limit := openFileLimit()
	room := max(limit-reservedFiles-filesPerLoop*runtime.GOMAXPROCS(0), 1)
	if store.Current().HTTP.Port != 0 {
		room = max(room-console.MaxConnections, room/2, 1)
	}
	store.OnChange(func(_, next *config.Values) error {
		if next.MaxClients > room {
			return fmt.Errorf("The operating system is not able to handle the specified number of clients, try with %d", room) //nolint:staticcheck // Redis's text
		}
		return nil
	})
	if store.Current().MaxClients <= room {
		return nil
	}
	log.Warn("Lowered maxclients to fit the limit on open files, which ulimit -n raises", "maxclients", room, "limit", limit)
	return store.Set([]config.Pair{{Name: "maxclients", Value: strconv.Itoa(room)}})
}
