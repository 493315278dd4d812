package config

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Values is every setting at one instant. It is shared between goroutines, so
// nothing in it may be modified.
type Values struct {
	Port           int      // 0 means no TCP listener
	Bind           []string // as written: "*" and "::*" are wildcards, a leading "-" means optional
	UnixSocket     string
	UnixSocketPerm fs.FileMode // 0 leaves the mode to the umask
	TCPBacklog     int
	TCPKeepalive   int // seconds
	Timeout        int // seconds
	ProtectedMode  bool
	MaxClients     int
	IODriver       string // auto, io_uring, epoll or net
	IOLoops        int    // 0 means one per usable core
	HTTP           HTTP
	Cluster        Cluster

	RequirePass      string
	ACLFile          string
	ACLLogMaxLen     int
	ACLPubSubDefault string // allchannels or resetchannels
	TLSPort          int    // 0 means no TLS listener
	TLS              TLS

	MaxMemoryClients       string // auto, bytes or a percentage
	ProtoMaxBulkLen        int64
	ClientQueryBufferLimit int64
	OutputLimits           OutputLimits

	Databases              int
	Hz                     int
	Dir                    string // absolute
	PidFile                string
	LogFile                string
	LogLevel               string // debug, verbose, notice, warning or nothing
	Supervised             string // no, upstart, systemd or auto
	Daemonize              bool
	EnableProtectedConfigs string // no, yes or local
	EnableDebugCommand     string // no, yes or local

	AppendOnly                                bool
	AppendFsync                               string // always, everysec or no
	Save                                      []SavePoint
	ShutdownOnSigint, ShutdownOnSigterm       []string
	DBFilename, AppendFilename, AppendDirname string
	AOFLoadTruncated                          bool
	StopWritesOnBgsaveError                   bool
	AOFLoadCorruptTailMaxSize                 int64
	RDBCompression                            bool
	AutoAOFRewritePercentage                  int
	AutoAOFRewriteMinSize                     int64

	Group       Group
	Replication Replication

	SlowlogLogSlowerThan     int64 // microseconds; negative turns the log off
	SlowlogMaxLen            int64
	SlowlogEntryMaxArgc      int
	SlowlogEntryMaxStringLen int
	SlowlogLinesPerSecond    int
	HideUserDataFromLog      bool

	BusyReplyThreshold         int64  // milliseconds; 0 means never
	MaxMemory                  string // see MaxMemoryBytes
	MaxMemoryPolicy            string
	MaxMemorySamples           int
	LFULogFactor, LFUDecayTime int

	NotifyKeyspaceEvents string
	TrackingTableMaxKeys int64 // 0 means no limit

	LatencyMonitorThreshold int64 // milliseconds; 0 turns the monitor off
	LatencyTracking         bool
	LatencyPercentiles      []float64

	HashMaxListpackEntries int
	HashMaxListpackValue   int
	SetMaxIntsetEntries    int
	SetMaxListpackEntries  int
	SetMaxListpackValue    int
	ZsetMaxListpackEntries int
	ZsetMaxListpackValue   int
	ListMaxListpackSize    int
	HLLSparseMaxBytes      int

	StreamNodeMaxBytes   int64
	StreamNodeMaxEntries int64
	StreamIdmpDuration   int // seconds
	StreamIdmpMaxsize    int

	text map[string]string // by setting name, as CONFIG GET prints it
}

// TLS is the tls-* settings that concern a connection from a client.
type TLS struct {
	CertFile, KeyFile, KeyFilePass string
	CACertFile, CACertDir          string
	AuthClients                    string // no, yes or optional
	AuthClientsUser                string // CN or off
	Protocols, Ciphers             string
	SessionCaching                 bool
	// Reloads goes up each time that the files are to be read again.
	Reloads int
}

// OutputLimits is client-output-buffer-limit, by class of client.
type OutputLimits struct{ Normal, Replica, PubSub OutputLimit }

// OutputLimit closes a client with Hard bytes unsent, or with Soft bytes for over SoftSeconds. A size of 0 is no limit.
type OutputLimit struct{ Hard, Soft, SoftSeconds int64 }

// SavePoint asks for a snapshot once both this much time and this many changes have passed since the last.
type SavePoint struct{ Seconds, Changes int64 }

func defaults(workDir string) *Values {
	v := &Values{text: make(map[string]string, len(settings))}
	for _, s := range settings {
		v.put(s, s.def)
	}
	v.put(lookup("dir"), workDir)
	return v
}

func (v *Values) clone() *Values {
	c := *v
	c.text = maps.Clone(v.text)
	return &c
}

// put stores text that the setting's kind has already normalised, which is why
// the conversions cannot fail.
func (v *Values) put(s *setting, text string) {
	v.text[s.name] = text
	if s.field == nil {
		return
	}
	switch field := s.field(v).(type) {
	case *string:
		*field = text
	case *[]string:
		*field = strings.Fields(text)
	case *[]float64:
		*field = nil
		for word := range strings.FieldsSeq(text) {
			f, _ := strconv.ParseFloat(word, 64)
			*field = append(*field, f)
		}
	case *OutputLimits:
		words := strings.Fields(text)
		class := func(at int) OutputLimit {
			return OutputLimit{number(words[at+1]), number(words[at+2]), number(words[at+3])}
		}
		*field = OutputLimits{class(0), class(4), class(8)}
	case *[]SavePoint:
		*field = nil
		for pair := range slices.Chunk(strings.Fields(text), 2) {
			*field = append(*field, SavePoint{number(pair[0]), number(pair[1])})
		}
	case *bool:
		*field = text == "yes"
	case *int:
		*field = int(min(number(text), math.MaxInt))
	case *int64:
		*field = number(text)
	case *fs.FileMode:
		mode, _ := strconv.ParseUint(text, 8, 32)
		*field = fs.FileMode(mode)
	default:
		panic(fmt.Sprintf("config: %s fills a field of unsupported type %T", s.name, field))
	}
}

// number converts normalised text.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
