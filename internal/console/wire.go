package console

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/resp"
)

// What a response may hold. The page is told the true size of whatever is cut.
const (
	maxStringBytes   = 256 << 10
	maxResponseBytes = 16 << 20
	// stubBytes is what is kept of each string once the response has maxResponseBytes.
	stubBytes        = 64
	maxResponseItems = 100_000
	maxReplyDepth    = 64
)

// A byteString is any bytes. In JSON each is the character with its number, so nothing is lost to UTF-8.
type byteString string

func (b byteString) MarshalText() ([]byte, error) {
	text := make([]byte, 0, len(b))
	for i := range len(b) {
		text = utf8.AppendRune(text, rune(b[i]))
	}
	return text, nil
}

func (b *byteString) UnmarshalText(text []byte) error {
	raw := make([]byte, 0, len(text))
	for _, r := range string(text) {
		if r > math.MaxUint8 {
			return errors.New("a string has a character that is not a byte")
		}
		raw = append(raw, byte(r))
	}
	*b = byteString(raw)
	return nil
}

func argsOf[Word ~string](words []Word) [][]byte {
	args := make([][]byte, len(words))
	for i, word := range words {
		args[i] = []byte(word)
	}
	return args
}

// textOf spells a reply that is not an aggregate. Numbers travel as text, since JavaScript would round some.
func textOf(r resp.Reply) string {
	switch r.Kind {
	case resp.KindInt:
		return strconv.FormatInt(r.N, 10)
	case resp.KindDouble:
		return string(number.AppendFloat(nil, r.Double()))
	case resp.KindVerbatim:
		_, text, _ := strings.Cut(r.Text, ":")
		return text
	}
	return r.Text
}

// An encoder has the room that is left in a response.
type encoder struct{ bytes, items, depth int }

func newEncoder() *encoder { return &encoder{maxResponseBytes, maxResponseItems, maxReplyDepth} }

func encode(replies ...resp.Reply) []any {
	e, encoded := newEncoder(), make([]any, len(replies))
	for i, r := range replies {
		encoded[i] = e.encode(r)
	}
	return encoded
}

// encode returns RESP3's marker for the reply's type, its text or items, and the true number of bytes or items.
func (e *encoder) encode(r resp.Reply) any {
	marker := string(rune(r.Kind))
	switch r.Kind {
	case resp.KindArray, resp.KindMap, resp.KindSet, resp.KindPush:
		items := []any{}
		for e.depth--; len(items) < len(r.Items) && e.items > 0 && e.depth > 0; {
			e.items--
			items = append(items, e.encode(r.Items[len(items)]))
		}
		e.depth++
		return [...]any{marker, items, len(r.Items)}
	}
	text, limit := textOf(r), maxStringBytes
	if r.Kind == resp.KindVerbatim { // INFO and CLIENT LIST
		limit = maxResponseBytes
	}
	kept := text
	if limit = max(min(limit, e.bytes), stubBytes); len(text) > limit {
		kept = strings.Clone(text[:limit]) // so that the rest can be freed
	}
	e.bytes -= len(kept)
	return [...]any{marker, byteString(kept), len(text)}
}
