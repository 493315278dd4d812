package persist

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// nodeIDName is the file that keeps the ID of a cluster's lone node. It is no part of the data.
const nodeIDName = "node-id"

// KeepNodeID returns the ID of an earlier run, or else stores fresh. It must follow Start. A pure cache keeps none.
func (s *Store) KeepNodeID(fresh string) string {
	if !persists(s.settings.Load()) {
		return fresh
	}
	path := s.dir.join(nodeIDName)
	text, err := vfs.ReadFile(s.dir.files, path, int64(len(fresh))+2)
	id := strings.TrimSpace(string(text))
	if _, notHex := hex.DecodeString(id); err == nil && notHex == nil && len(id) == len(fresh) {
		return id
	}
	if !errors.Is(err, fs.ErrNotExist) {
		s.Logger.Warn("The node takes a new ID, since its file is damaged", "file", path)
	}
	err = vfs.Replace(s.dir.files, path, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, fresh)
		return err
	})
	if err != nil {
		s.Logger.Warn("Could not store the node's ID", "error", err)
	}
	return fresh
}

// checkDatabases refuses data that a cluster's node would hide. It follows loading, since a log may have emptied them.
func (s *Store) checkDatabases() (err error) {
	if !s.settings.Load().Cluster.Enabled {
		return nil
	}
	s.Engine.Alone(func(tx *engine.Tx) {
		for _, db := range tx.Census() {
			if db.DB != 0 && err == nil {
				err = fmt.Errorf("database %d has %d keys, but a cluster has only database 0: start with --cluster-enabled no, and move or flush them", db.DB, db.Keys)
			}
		}
	})
	return err
}
