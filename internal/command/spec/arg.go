package spec

// ArgType is an argument's type, as COMMAND DOCS names it.
type ArgType string

// The argument types.
const (
	ArgString    ArgType = "string"
	ArgInteger   ArgType = "integer"
	ArgDouble    ArgType = "double"
	ArgKey       ArgType = "key"
	ArgPattern   ArgType = "pattern"
	ArgUnixTime  ArgType = "unix-time"
	ArgPureToken ArgType = "pure-token" // the Token alone
	ArgOneOf     ArgType = "oneof"      // one of Args
	ArgBlock     ArgType = "block"      // all of Args, in order
)

// NoKeySpec is the KeySpecIndex of an argument that names no key.
const NoKeySpec = -1

// Arg is a node of the argument tree. Its fields are in the order that COMMAND
// DOCS prints them.
type Arg struct {
	Name         string
	Type         ArgType
	DisplayText  string // empty for ArgOneOf and ArgBlock
	KeySpecIndex int    // an index into Spec.Keys, or NoKeySpec
	Token        string // the literal word that comes first; see HasToken

	Since           string
	DeprecatedSince string

	Optional      bool
	Multiple      bool
	MultipleToken bool // the Token comes before every repetition

	Args []Arg
}

// HasToken reports whether the argument starts with Token, which may be empty:
// MIGRATE takes a literal "".
func (a *Arg) HasToken() bool { return a.Token != "" || a.Type == ArgPureToken }

// FlagNames returns the argument's flags in COMMAND DOCS.
func (a *Arg) FlagNames() []string {
	var names []string
	if a.Optional {
		names = append(names, "optional")
	}
	if a.Multiple {
		names = append(names, "multiple")
	}
	if a.MultipleToken {
		names = append(names, "multiple_token")
	}
	return names
}
