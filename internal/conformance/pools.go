package conformance

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

// Pools are small, so that commands meet what earlier ones wrote.
var (
	// Keys are mostly "<group>:<n>", which SORT's patterns also reach.
	oddKeys = []string{"", "k\x00\xff\r\n", "key-" + strings.Repeat("k", 28), "key-" + strings.Repeat("k", 300)}

	smallIntegers = []string{"0", "0", "1", "1", "1", "2", "2", "3", "5", "10", "100", "-1", "-1", "-2", "-3", "-10", "-100"}
	edgeIntegers  = []string{
		"127", "128", "255", "256", "-129", "4095", "4096", "9999", "10000", "32767", "32768", "-32769", "8388608",
		"2147483647", "2147483648", "-2147483649", "4294967296", "536870912", "4611686018427387904",
		"9223372036854775806", "9223372036854775807", "-9223372036854775807", "-9223372036854775808",
	}
	badIntegers = []string{"", "x", "1.5", "+1", "01", "-0", " 1", "1 ", "1e2", "0x10", "-", "9223372036854775808", "-9223372036854775809"}

	floats     = []string{"0", "1", "1", "2", "3", "-1", "10", "0.5", "1.5", "-2.25", "0.1", "0.2", "3.14159", "1e3", "2.5E-2"}
	edgeFloats = []string{
		"inf", "-inf", "+inf", "Infinity", "-0", "0.0", ".5", "5.", "+1", "1e15", "1e17", "1e21", "1e-7", "9007199254740993",
		"0.30000000000000004", "1.7976931348623157e308", "5e-324", "0x1p3", "1e400", "1e-400", "1e5000", "nan", "1_0", "1e", "1,5",
	}

	// No two of these are equal up to a NUL, where SORT's strcoll stops reading.
	names    = []string{"a", "b", "c", "d", "e", "f", "1", "2", "3"}
	oddNames = []string{"", "A", "ab", "a b", "é", "bin\x00\xff\r\n", "*", "[a", "01", "-0", "1.5", "hello world", "hold the word"}
	// Either side of the limits of embstr, compact values and length prefixes.
	lengths     = []int{7, 8, 9, 15, 16, 20, 21, 31, 32, 33, 36, 39, 40, 44, 45, 63, 64, 65, 127, 128, 255, 256, 300}
	hugeLengths = []int{4096, 9000, 70_000}

	patterns = []string{"*", "*", "*:1", "s*", "?", "[a-c]", "[^a]*", "[c-a]", "m1*", "*a*", "a", "", "\\*", "[", "*\\", "h*o*d", "string:?"}
	timeouts = []string{"0.001", "0.001", "0.001", "1e-3", "0.002", "-1", "1e100", "1_0"}
	// Absolute deadlines are long past, or from fixedDeadlinesFrom on.
	pastOrInvalidTimes = []string{"0", "-1", "-100000", "9223372036854775807", "-9223372036854775808", "9223372036854776", "9223372036854775"}

	// A string, a list, two sets, a sorted set and two hashes; then an empty list, a newer version and a wrong checksum.
	// A checksum of zero is not checked.
	payloads = []string{
		"\x00\x0210" + unchecked, "\x01\x02\x01a\xc0\x07" + unchecked, "\x02\x02\xc0\x02\xc0\x01" + unchecked, "\x02\x02\x01b\x01a" + unchecked,
		"\x03\x02\x01a\x012\x01b\xff" + unchecked, "\x04\x02\x01b\x011\x01a\x01x" + unchecked,
		"\x18\x00\xd8\xc3\x2c\xbb\x03\x00\x00\x02\x00\x01a\x011\x01\x01b\x012" + unchecked,
		"\x01\x00" + unchecked, "\x00\x01a\x0f" + unchecked[1:], "\x00\x01a" + unchecked[:9] + "x", "",
	}
	unchecked = "\x0c\x00\x00\x00\x00\x00\x00\x00\x00\x00"

	poolsByName = map[string][]string{
		"db": databases, "destination-db": databases, "index1": databases, "index2": databases, "select index": databases,
		"timeout": timeouts, "pattern": patterns, "by-pattern": sortPatterns, "get-pattern": sortPatterns,
		"cursor":           {"0", "0", "0", "0", "0", "0", "0", "0", "0", "1", "17", "-1", "x", "", "18446744073709551615", "18446744073709551616"},
		"type":             {"string", "string", "STRING", "hash", "list", "set", "zset", "nosuch"},
		"protover":         {"2", "3", "3", "1", "4", "x"},
		"username":         {"default"},
		"client-id":        {"999999999", "0", "-1", "x"},
		"section":          {"server", "clients", "KEYSPACE", "nosuch"},
		"serialized-value": payloads,
		"category":         {"string", "read", "nosuch"},
	}
	databases    = []string{"0", "0", "0", "0", "0", "0", "1", "1", "1", "15", "16", "-1", "x", "2147483648"}
	openRanges   = map[string][2]string{"": {"0", "-1"}, "BYSCORE": {"-inf", "+inf"}, "BYLEX": {"-", "+"}}
	sortPatterns = []string{"string:*", "string:*", "hash:*->a", "hash:*->", "list:*", "#", "nosort", "*"}
)

// value picks a word for a, by its name if that says enough, else by its type.
func (b *builder) value(a argument) string {
	for _, name := range []string{b.declaration.name + " " + a.name, a.name} {
		if pool := poolsByName[name]; pool != nil {
			return pick(b.generator, pool)
		}
	}
	if word, ok := b.analyticsValue(a); ok {
		return word
	}
	if word, ok := b.streamValue(a); ok {
		return word
	}
	isBound := slices.Contains([]string{"min", "max", "start", "stop"}, a.name)
	switch {
	case a.kind == "key":
		return b.key(a)
	case a.kind == "unix-time" && strings.HasSuffix(a.name, "milliseconds"):
		return b.deadline(time.Millisecond)
	case a.kind == "unix-time":
		return b.deadline(time.Second)
	case a.name == "seconds":
		return b.lifetime(time.Second)
	case a.name == "ttl" && b.chance(50):
		return "0"
	case a.name == "milliseconds", a.name == "ttl":
		return b.lifetime(time.Millisecond)
	case strings.HasSuffix(a.name, "digest"):
		return b.digest()
	case a.name == "command-name" && len(b.onKeys) > 0:
		return pick(b.generator, b.onKeys).name
	case isBound && b.chance(30): // or most ranges would be empty
		if a.name == "min" || a.name == "start" {
			return openRanges[b.bounds][0]
		}
		return openRanges[b.bounds][1]
	case isBound && b.bounds == "BYLEX":
		return b.lexBound()
	case isBound && b.bounds == "BYSCORE":
		return pick(b.generator, []string{"", "", "("}) + b.mostly(85, b.float, b.from([]string{"-inf", "+inf"}))
	case a.name == "count" && mentions(b.declaration.arguments, "cursor") && b.chance(60):
		return strconv.Itoa(wholeScanCount)
	case a.kind == "double", a.name == "weight", b.declaration.name == "zincrby" && a.name == "increment":
		return b.float()
	case a.kind == "integer", isBound:
		return b.integer()
	case strings.HasSuffix(a.name, "bound"):
		return b.mostly(80, b.integer, b.float)
	case strings.HasSuffix(a.name, "value"):
		return b.mostly(60, b.text, func() string { return b.mostly(70, b.integer, b.float) })
	}
	return b.text()
}

func (g *generator) from(pool []string) func() string {
	return func() string { return pick(g, pool) }
}

func (g *generator) mostly(percent int, usual, other func() string) string {
	if g.chance(percent) {
		return usual()
	}
	return other()
}

// key is usually one of the command's own type, or too few would succeed.
// commonTag puts keys in one slot. A cluster gets it on most, or it would refuse nearly every command with several.
const commonTag = "{t}"

func (b *builder) key(a argument) string {
	if b.inCluster && b.chance(85) {
		return b.plainKey(a) + commonTag
	}
	return b.plainKey(a)
}

func (b *builder) plainKey(a argument) string {
	group := b.declaration.group
	if b.chance(2) || len(b.groups) == 0 {
		return pick(b.generator, oddKeys)
	}
	if b.chance(4) {
		group = pick(b.generator, b.groups)
	} else if !slices.Contains(b.groups, group) {
		group = b.mostly(50, b.from(b.groups), func() string { return b.focus })
	}
	// Results mostly go to a key of their own, and so spare their sources.
	if b.chance(8) || slices.Contains([]string{"destination", "dst", "newkey"}, a.name) && b.chance(70) {
		return group + ":5"
	}
	return group + ":" + strconv.Itoa(1+b.IntN(4))
}

func isPoolKey(word string) bool {
	group, _, ok := strings.Cut(word, ":")
	return ok && slices.Contains(typeGroups, group) || word == scratchKey || slices.Contains(oddKeys, word)
}

func (g *generator) integer() string {
	return g.mostly(85, g.from(smallIntegers), g.from(pick(g, [][]string{edgeIntegers, edgeIntegers, badIntegers})))
}

func (b *builder) float() string {
	if b.wide { // one bad score among hundreds would fail them all
		return strconv.FormatFloat(float64(b.IntN(400))/4-20, 'f', -1, 64)
	}
	return b.mostly(92, b.from(floats), b.from(pick(b.generator, [][]string{edgeFloats, edgeFloats, edgeFloats, badIntegers})))
}

// text is a field, member, element or value.
func (b *builder) text() string {
	// The fourth key of a type holds integers, as an intset must.
	integers := strings.HasSuffix(b.words.at(0), ":4")
	switch n := b.IntN(2000); {
	case b.wide && integers:
		return strconv.Itoa(len(b.words))
	case b.wide:
		return "m" + strconv.Itoa(len(b.words))
	case integers && n < 1900:
		return b.mostly(80, b.from(smallIntegers), b.from(edgeIntegers))
	case n < 1600:
		return pick(b.generator, names)
	case n < 1700:
		return "m" + strconv.Itoa(b.IntN(200))
	case n < 1880:
		return pick(b.generator, oddNames)
	case n < 1998:
		return strings.Repeat("longer", 50)[:pick(b.generator, lengths)]
	}
	return strings.Repeat("z", pick(b.generator, hugeLengths))
}

func (b *builder) lexBound() string {
	if b.chance(20) {
		return pick(b.generator, []string{"-", "-", "-", "+", "+", "+", "a", "", "+a"})
	}
	return pick(b.generator, []string{"[", "("}) + b.text()
}

func (b *builder) digest() string {
	digest := fmt.Sprintf("%016x", xxh3.HashString(b.text()))
	return pick(b.generator, []string{digest, digest, digest, digest, strings.ToUpper(digest), digest[1:], "x" + digest[1:]})
}

func (g *generator) lifetime(unit time.Duration) string {
	if g.chance(15) {
		return pick(g, pick(g, [][]string{pastOrInvalidTimes, pastOrInvalidTimes, badIntegers}))
	}
	return strconv.FormatInt((1+g.Int64N(lifetimeSlots))*int64(lifetimeSlot/unit), 10)
}

func (g *generator) deadline(unit time.Duration) string {
	if g.chance(15) {
		return pick(g, pick(g, [][]string{pastOrInvalidTimes, {"1", "1000000000"}, badIntegers}))
	}
	// Few and close together, so that GT and LT meet ties and EXPIRETIME rounds.
	offset := time.Duration(pick(g, []int{0, 0, 1, 499, 500, 999, 1000, 2000})) * time.Millisecond
	return strconv.FormatInt(int64((fixedDeadlinesFrom+offset)/unit), 10)
}
