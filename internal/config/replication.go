package config

import (
	"strconv"
	"strings"
)

// Replication is the settings that concern primaries and replicas. Times are in seconds.
type Replication struct {
	ReplicaOf      string // host and port, or empty
	User, Password string
	SourceAddress  string
	AnnounceIP     string
	AnnouncePort   int
	Announced      bool
	Priority       int

	ReadOnly, ServeStaleData bool
	MinReplicas, MaxLag      int

	BacklogSize                                      int64
	BacklogTTL, Timeout, PingPeriod, ShutdownTimeout int

	TLS                            bool
	CertFile, KeyFile, KeyFilePass string
}

// NeedsReplicas reports whether min-replicas-to-write is in force.
func (r *Replication) NeedsReplicas() bool { return r.MinReplicas > 0 && r.MaxLag > 0 }

// Primary returns the server that replicaof names, if it names one.
func (v *Values) Primary() (host string, port int, named bool) {
	host, digits, named := strings.Cut(v.Replication.ReplicaOf, " ")
	return host, int(number(digits)), named
}

// SetPrimary changes replicaof, which CONFIG SET cannot, to nothing if host is empty. No hook hears of it.
func (st *Store) SetPrimary(host string, port int) {
	st.mu.Lock()
	defer st.mu.Unlock()
	next, text := st.Current().clone(), ""
	if host != "" {
		text = host + " " + strconv.Itoa(port)
	}
	next.put(lookup("replicaof"), text)
	st.current.Store(next)
}
