package spec

// Flags is a set of facts about what a command does and when it may run.
type Flags uint32

// The flags, in the order that COMMAND INFO lists them.
const (
	Write           Flags = 1 << iota // may change data
	ReadOnly                          // reads data and changes none
	DenyOOM                           // may use more memory, so is refused when there is none
	Admin                             // operates the server
	PubSubCommand                     // concerns channels
	NoScript                          // is refused in a script
	Blocking                          // may make the client wait
	Loading                           // is allowed while data loads
	Stale                             // is allowed on a replica that has lost its primary
	SkipMonitor                       // is hidden from MONITOR
	SkipSlowlog                       // is hidden from SLOWLOG
	Asking                            // implies ASKING in a cluster
	Fast                              // takes constant or logarithmic time
	NoAuth                            // is allowed before AUTH
	NoMandatoryKeys                   // has key specs but is valid with no key
	NoAsyncLoading                    // is refused while a replica loads in the background
	NoMulti                           // is refused in a transaction
	AllowBusy                         // is allowed while a script runs long

	// MayReplicate marks a command that reaches replicas without being a Write,
	// such as PUBLISH. COMMAND INFO does not list it.
	MayReplicate
)

// Names returns Redis's names for the flags, in its order. Spec.FlagNames adds
// the one that derives from the key specs.
func (f Flags) Names() []string {
	return namesOf(f, "write", "readonly", "denyoom", "admin", "pubsub", "noscript", "blocking",
		"loading", "stale", "skip_monitor", "skip_slowlog", "asking", "fast", "no_auth",
		"no_mandatory_keys", "no_async_loading", "no_multi", "allow_busy")
}

// KeyFlags is a set of facts about what a command does to a key.
type KeyFlags uint16

// A key has one of the first four flags, and any of the next four.
const (
	RO KeyFlags = 1 << iota // the value is read
	RW                      // the value is read and changed
	OW                      // the value is overwritten unread
	RM                      // the key is removed

	Access // stored data is returned or copied
	Update // stored data may be replaced
	Insert // data is only added
	Delete // data is removed

	NotKey        // the argument picks a cluster slot but names no key
	Incomplete    // a client that follows the spec may miss keys
	VariableFlags // the flags depend on the options; see KeySpec.Without
)

// Names returns Redis's names for the flags, in its order.
func (f KeyFlags) Names() []string {
	return namesOf(f, "RO", "RW", "OW", "RM", "access", "update", "insert", "delete",
		"not_key", "incomplete", "variable_flags")
}
