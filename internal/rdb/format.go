package rdb

import "fmt"

// Version is a version of the format.
type Version int

// The versions at which something that matters here began.
const (
	checksumVersion Version = 5
	// BaseVersion is the oldest that is written. Redis 7.2 and every Valkey read it.
	BaseVersion        Version = 11
	fieldExpiryVersion Version = 12
	producersVersion   Version = 13
	releasedVersion    Version = 14
	// LatestVersion is the newest of Redis's that is read.
	LatestVersion = releasedVersion
	// ValkeyVersion is Valkey 9's. It is 11 with additions, whose numbers mean other things to Redis.
	ValkeyVersion Version = 80
)

// HeaderBytes and ChecksumBytes are the sizes of a file's two ends.
const (
	HeaderBytes   = 9
	ChecksumBytes = 8
)

// AppendHeader appends the start of a file.
func AppendHeader(dst []byte, v Version) []byte { return fmt.Appendf(dst, "REDIS%04d", v) }

// HasHeader reports whether some bytes start as a file does, of whichever version.
func HasHeader(b []byte) bool {
	return len(b) >= 5 && string(b[:5]) == "REDIS" || len(b) >= 6 && string(b[:6]) == "VALKEY"
}

// ParseHeader returns the version in a file's first HeaderBytes, if it is one that can be read.
func ParseHeader(b []byte) (Version, error) {
	if len(b) < HeaderBytes || !HasHeader(b) {
		return 0, errNotRDB
	}
	v, digits, valkey := Version(0), b[5:HeaderBytes], b[0] == 'V'
	if valkey {
		digits = digits[1:]
	}
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, errNotRDB
		}
		v = v*10 + Version(c-'0')
	}
	if valkey && v != ValkeyVersion || !valkey && (v < 1 || v > LatestVersion) {
		return 0, fmt.Errorf("its RDB version is %d, and Sorrel reads 1 to %d and Valkey's %d", v, LatestVersion, ValkeyVersion)
	}
	return v, nil
}

// The types of values.
const (
	typeString          = 0
	typeList            = 1
	typeSet             = 2
	typeSortedSetText   = 3
	typeHash            = 4
	typeSortedSet       = 5
	typeOldModule       = 6
	typeModule          = 7
	typeHashZipmap      = 9
	typeListZiplist     = 10
	typeSetIntset       = 11
	typeSortedSetZip    = 12
	typeHashZiplist     = 13
	typeListOfZiplists  = 14
	typeStream1         = 15
	typeHashListpack    = 16
	typeSortedSetPacked = 17
	typeListOfListpacks = 18
	typeStream2         = 19
	typeSetListpack     = 20
	typeStream3         = 21
	// Redis 7.4's release candidates wrote the next two. In Valkey's version, 22 is typeValkeyTimedHash.
	typeEarlyTimedHash     = 22
	typeEarlyTimedListpack = 23
	typeTimedHash          = 24
	typeTimedListpack      = 25
	typeStream4            = 26
	typeStream5            = 27
	typeArray              = 28

	typeValkeyTimedHash = 22
)

// The opcodes of the records that are not keys.
const (
	opKeyMetadata = 243 // in Valkey's version, a slot that is being imported
	opSlotInfo    = 244
	opLibrary     = 245
	opOldLibrary  = 246
	opModuleAux   = 247
	opIdle        = 248
	opFrequency   = 249
	opAux         = 250
	opSizes       = 251
	opExpireMilli = 252
	opExpire      = 253
	opSelect      = 254
	// End is the byte after the last record.
	End = 255
)

// A length's first two bits say how long it is. The last kind stands for a string in another form.
const (
	length14   = 0x40
	length32   = 0x80
	length64   = 0x81
	stringInt8 = 0xc0 // and then 16 and 32 bits
	stringLZF  = 0xc3
)
