package template

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// A request is what the placeholders of one rendering refer to.
type request struct {
	space     Space
	key, elem int
	rng       *rand.Rand
	scratch   []byte
	// Only a Source counts these: the requests before this one, in all and by key.
	seq    int
	visits []int32
}

// The seeds differ so that a load's random data does not repeat the preload's.
const sweepSeed, randomSeed = 1, 2

func newRequest(space Space, seed uint64) *request {
	return &request{space: space, rng: rand.New(rand.NewPCG(seed, uint64(space.Size())))}
}

// index numbers the request's element within the whole space.
func (r *request) index() int { return r.key*r.space.perKey() + r.elem }

func (r *request) moveTo(index int) {
	r.key, r.elem = index/r.space.perKey()%r.space.Keys, index%r.space.perKey()
}

func literal(text string) part {
	return func(dst []byte, _ *request) []byte { return append(dst, text...) }
}

// placeholder returns the part written as {name}, or nil if there is none.
func placeholder(name string) part {
	switch name {
	case "key":
		return named(func(r *request) int { return r.key })
	case "rand":
		return named(func(r *request) int { return r.rng.IntN(r.space.Keys) })
	case "zipf":
		return named(func(r *request) int { return Zipf(r.rng, r.space.Keys) - 1 })
	case "tag":
		return literal("{tag}")
	case "size":
		return number(func(r *request) int { return r.space.Elements })
	case "elem":
		return named((*request).index)
	case "other":
		return named(func(r *request) int { return r.index() - r.elem + r.rng.IntN(r.space.perKey()) })
	case "seq":
		return number(func(r *request) int { return r.seq })
	case "visit":
		return number(func(r *request) int { return int(r.visits[r.key]) })
	case "half":
		return named(func(r *request) int { return r.index() + r.elem%2*r.space.Size() })
	case "id":
		return number(func(r *request) int { return int(scramble(r.index(), 31)) })
	case "n":
		return number(func(r *request) int { return r.elem })
	}

	if digits, ok := strings.CutPrefix(name, "hex:"); ok {
		if text, err := hex.DecodeString(digits); err == nil {
			return literal(string(text))
		}
	}
	split := strings.IndexAny(name, ":+") + 1
	n, err := strconv.Atoi(name[split:])
	if err != nil || n <= 0 {
		return nil
	}
	switch name[:split] {
	case "n+":
		return number(func(r *request) int { return r.elem + n })
	case "data:":
		return randomBytes(n)
	case "digits:":
		return randomDigits(n)
	case "below:":
		return number(func(r *request) int { return r.rng.IntN(n) })
	case "pad:":
		return literal(strings.Repeat("x", n))
	}
	return nil
}

// Zipf returns a rank from 1 to n, with a chance that falls nearly as its inverse.
func Zipf(rng *rand.Rand, n int) int {
	const exponent = 0.99
	return max(int(math.Pow(1+rng.Float64()*(math.Pow(float64(n), 1-exponent)-1), 1/(1-exponent))), 1)
}

func number(of func(*request) int) part {
	return func(dst []byte, r *request) []byte { return strconv.AppendInt(dst, int64(of(r)), 10) }
}

// named spells numbers as distinct names that share no prefix to compress.
func named(of func(*request) int) part {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_."
	const length, bitsPerLetter = 10, 6
	return func(dst []byte, r *request) []byte {
		x := scramble(of(r), length*bitsPerLetter)
		for range length {
			dst = append(dst, alphabet[x%(1<<bitsPerLetter)])
			x >>= bitsPerLetter
		}
		return dst
	}
}

// scramble permutes the integers of the given width: each step is reversible.
func scramble(n, bits int) uint64 {
	x, mask := uint64(n), uint64(1)<<bits-1
	for range 3 {
		x = (x + 1) * 0x9e3779b97f4a7c15 & mask
		x ^= x >> (bits / 2)
	}
	return x
}

func randomBytes(n int) part {
	return func(dst []byte, r *request) []byte {
		end := len(dst) + n
		for len(dst) < end {
			dst = binary.LittleEndian.AppendUint64(dst, r.rng.Uint64())
		}
		return dst[:end]
	}
}

func randomDigits(n int) part {
	return func(dst []byte, r *request) []byte {
		dst = append(dst, '1'+byte(r.rng.IntN(9))) // Redis refuses a leading zero
		for range n - 1 {
			dst = append(dst, '0'+byte(r.rng.IntN(10)))
		}
		return dst
	}
}
