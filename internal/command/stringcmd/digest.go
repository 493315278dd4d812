package stringcmd

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

// digestLen is the length of a digest: a string's XXH3 hash, in hexadecimal.
const digestLen = 16

func digestCommands() []handler.Command {
	return []handler.Command{
		{Run: digest, Spec: spec.Spec{Name: "digest", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.String, Since: "8.4.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "Get a short hash of a string, for IFDEQ and IFDNE.", Complexity: "O(N) in the length of the string"}},
		{Run: delex, Spec: spec.Spec{Name: "delex", Arity: -2, Flags: spec.Write | spec.Fast, Group: spec.String, Since: "8.4.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Delete).Without(spec.RM|spec.Delete, 2, "IFEQ", "IFNE", "IFDEQ", "IFDNE")},
			Syntax:  "key [condition=(IFEQ ifeq-value | IFNE ifne-value | IFDEQ ifdeq-digest:int | IFDNE ifdne-digest:int)]",
			Summary: "Remove a key, if its string or that string's digest passes a test.", Complexity: "O(N) in the length of the string, with a test"}},
	}
}

// stringTest is a condition on what a key holds.
type stringTest uint8

const (
	noTest          stringTest = iota
	ifEqual                    // IFEQ
	ifUnequal                  // IFNE
	ifDigestEqual              // IFDEQ
	ifDigestUnequal            // IFDNE
)

func parseStringTest(option []byte) stringTest {
	switch {
	case handler.Is(option, "ifeq"):
		return ifEqual
	case handler.Is(option, "ifne"):
		return ifUnequal
	case handler.Is(option, "ifdeq"):
		return ifDigestEqual
	case handler.Is(option, "ifdne"):
		return ifDigestUnequal
	}
	return noTest
}

func (t stringTest) wantsEqual() bool { return t == ifEqual || t == ifDigestEqual }

func (t stringTest) passes(c *handler.Call, text, operand []byte) (bool, error) {
	if t == ifEqual || t == ifUnequal {
		return bytes.Equal(text, operand) == t.wantsEqual(), nil
	}
	if len(operand) != digestLen {
		return false, handler.Error("ERR must be exactly 16 hexadecimal characters")
	}
	sum, err := digestOf(c, text)
	return handler.Is(operand, string(sum[:])) == t.wantsEqual(), err
}

// admitsSet applies the test to the key of a SET. A key that is absent is unequal to everything.
func (t stringTest) admitsSet(c *handler.Call, e *engine.Entry, operand []byte) (bool, error) {
	if !e.Exists() {
		return !t.wantsEqual(), nil
	}
	if _, err := c.Read(0, keyspace.String); err != nil { // the test counts as a read
		return false, err
	}
	return t.passes(c, e.Bytes(), operand)
}

func digestOf(c *handler.Call, text []byte) (sum [digestLen]byte, err error) {
	if err := c.Tx.AffordBytes(len(text)); err != nil {
		return sum, err
	}
	var hash [8]byte
	binary.BigEndian.PutUint64(hash[:], hashInPieces(text))
	hex.Encode(sum[:], hash[:])
	return sum, nil
}

// hashInPieces lets the goroutine be paused during a huge string; see package piecewise.
func hashInPieces(text []byte) uint64 {
	if len(text) <= piecewise.PieceBytes {
		return xxh3.Hash(text)
	}
	hasher := xxh3.New()
	for piece := range slices.Chunk(text, piecewise.PieceBytes) {
		_, _ = hasher.Write(piece) // never fails
	}
	return hasher.Sum64()
}

func digest(c *handler.Call) error {
	e, err := c.Read(0, keyspace.String)
	if err != nil {
		return err
	}
	if !e.Exists() {
		c.Reply.Null()
		return nil
	}
	sum, err := digestOf(c, e.Bytes())
	c.Reply.Bulk(sum[:])
	return err
}

func delex(c *handler.Call) error {
	if len(c.Args) == 2 {
		e := c.Tx.Peek(&c.Keys[0])
		if c.Reply.Flag(e.Exists()); e.Exists() {
			handler.DeleteKey(e)
		}
		return nil
	}
	if len(c.Args) != 4 {
		return handler.ErrArity(c.Name())
	}
	e, test := c.Tx.Read(&c.Keys[0]), parseStringTest(c.Args[2])
	switch {
	case !e.Exists():
		c.Reply.Flag(false)
		return nil
	case !e.Kind().IsString():
		return handler.Error("ERR Key should be of string type if conditions are specified")
	case test == noTest:
		return handler.Error("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE")
	}
	passed, err := test.passes(c, e.Bytes(), c.Args[3])
	if err != nil {
		return err
	}
	if passed {
		handler.DeleteKey(e)
	}
	c.Reply.Flag(passed)
	return nil
}
