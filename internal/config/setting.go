package config

import (
	"slices"
)

// A setting is one declaration. With neither field nor needs, it is accepted
// and has no meaning in Sorrel.
type setting struct {
	name  string
	alias string
	kind  kind
	def   string // normalised
	flags flags
	help  string

	// field points at where the value takes effect.
	field func(*Values) any
	// needs names the missing feature that the setting belongs to.
	needs feature
	// refuse picks the values that ask for that feature. The others only tune it.
	refuse *refusal

	// live checks, and may adjust, a value given to CONFIG SET.
	live func(v *Values, text string) (string, error)
	// show words the value for CONFIG GET, if that differs from how it is kept.
	show func(text string) string
	// hookFailure is what CONFIG SET says when a hook rejects the change.
	hookFailure string
}

type flags uint8

const (
	immutable  flags = 1 << iota // set at start only
	protected                    // CONFIG SET needs enable-protected-configs
	sensitive                    // the value is a secret
	hidden                       // CONFIG GET finds it by exact name only
	cumulative                   // lines of a file add up, and an empty value starts over
	reloadsTLS                   // it names a file, which CONFIG SET has read again even if the name is the same
)

func (s *setting) is(f flags) bool { return s.flags&f != 0 }

// A feature is something Redis has and Sorrel lacks.
type feature string

const (
	pinnedReplicas feature = "nodes that may never lead"
	slotCosts      feature = "statistics per slot other than the number of keys"
	clusterTLS     feature = "TLS for MIGRATE; nodes use group-tls"
	collation      feature = "collation by locale"
	modules        feature = "modules"
	sentinel       feature = "running as a Sentinel; a group fails over without one"
	socketMarks    feature = "socket marks"
	syslog         feature = "syslog"
	withdrawnLua   feature = "getfenv, setfenv and newproxy"
)

func (f feature) Error() string { return "this version of Sorrel does not support " + string(f) }

// A refusal describes the values of a setting that ask for a missing feature.
type refusal struct {
	what    string // for the reference page
	matches func(s *setting, text string) bool
}

var unlessDefault = &refusal{"any value but the default", func(s *setting, text string) bool {
	return text != s.def
}}

func (s *setting) shown(v *Values) string {
	if s.name == "databases" && v.Cluster.Enabled {
		return "1" // the others exist only while a log from before is replayed
	}
	if s.show != nil {
		return s.show(v.text[s.name])
	}
	return v.text[s.name]
}

func (s *setting) refuses(text string) bool {
	return s.refuse != nil && s.refuse.matches(s, text)
}

func (s *setting) names() []string {
	if s.alias == "" {
		return []string{s.name}
	}
	return []string{s.name, s.alias}
}

// settings and byName are never modified after initialisation.
var (
	settings = slices.Concat(
		networkSettings, httpSettings, processSettings, dataSettings, securitySettings,
		persistenceSettings, replicationSettings, groupSettings, clusterSettings, inertSettings,
	)
	byName = indexByName(settings)
)

func indexByName(all []*setting) map[string]*setting {
	index := make(map[string]*setting)
	for _, s := range all {
		for _, name := range s.names() {
			index[name] = s
		}
	}
	return index
}

// lookup finds a setting by name or alias in any case, or returns nil.
func lookup(name string) *setting { return byName[lower(name)] }

// IsSensitive reports whether the named setting holds a secret, which SLOWLOG
// and logs must not show.
func IsSensitive(name string) bool {
	s := lookup(name)
	return s != nil && s.is(sensitive)
}

// lower folds ASCII only. Unicode folding would take the Kelvin sign for a k.
func lower(text string) string {
	b := []byte(text)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c + 'a' - 'A'
		}
	}
	return string(b)
}
