package rig

import (
	"errors"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

// LoneNode returns the setup of servers that are each a whole cluster.
func LoneNode(data ...Dataset) Setup {
	return Setup{
		Args: []string{"--cluster-enabled", "yes"}, PeerArgs: []string{"--cluster-port", server.AnyPort},
		Prepare: TakeAllSlots, Data: data,
	}
}

// TakeAllSlots gives a node every slot unless it has some, as a lone Sorrel does, and waits until it serves them.
func TakeAllSlots(s *server.Server) error {
	for deadline := time.Now().Add(resp.Timeout); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		info, err := s.Do("CLUSTER", "INFO")
		if err == nil && strings.Contains(info, "cluster_slots_assigned:0\r") {
			_, err = s.Do("CLUSTER", "ADDSLOTSRANGE", "0", "16383")
		}
		if err != nil || strings.Contains(info, "cluster_state:ok") {
			return err
		}
	}
	return errors.New("the node does not serve its slots")
}
