package spec

// Group is the chapter of the reference that a command belongs to.
type Group uint8

// The groups. The zero Group is none of them.
const (
	Generic Group = iota + 1
	String
	List
	Set
	SortedSet
	Hash
	PubSub
	Transactions
	Connection
	Server
	Scripting
	HyperLogLog
	Cluster
	Geo
	Stream
	Bitmap
)

// groups is read-only.
var groups = [...]struct {
	name    string
	subject Category
}{
	Generic:      {"generic", CatKeyspace},
	String:       {"string", CatString},
	List:         {"list", CatList},
	Set:          {"set", CatSet},
	SortedSet:    {"sorted-set", CatSortedSet},
	Hash:         {"hash", CatHash},
	PubSub:       {"pubsub", 0}, // the category follows the flag, which PUBSUB HELP lacks
	Transactions: {"transactions", CatTransaction},
	Connection:   {"connection", CatConnection},
	Server:       {"server", 0},
	Scripting:    {"scripting", CatScripting},
	HyperLogLog:  {"hyperloglog", CatHyperLogLog},
	Cluster:      {"cluster", 0},
	Geo:          {"geo", CatGeo},
	Stream:       {"stream", CatStream},
	Bitmap:       {"bitmap", CatBitmap},
}

// String returns the group's name in COMMAND DOCS.
func (g Group) String() string { return groups[g].name }
