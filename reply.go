package sorrel

import (
	"fmt"
	"strconv"

	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/resp"
)

// Reply is what a command has returned, in the shape that RESP3 gives it.
type Reply struct{ value resp.Reply }

func wrapReplies(values []resp.Reply) []Reply {
	replies := make([]Reply, len(values))
	for i, value := range values {
		replies[i].value = value
	}
	return replies
}

// IsNull reports whether the reply is the absence of a value.
func (r Reply) IsNull() bool { return r.value.Kind == resp.KindNull }

// Err returns an [Error] if the reply is one, and otherwise nil.
func (r Reply) Err() error {
	if r.value.Kind == resp.KindError {
		return Error(r.value.Text)
	}
	return nil
}

// String returns a string's bytes, a number as Redis prints it, and "" for a null. An aggregate is shown for people to read.
func (r Reply) String() string {
	switch v := r.value; v.Kind {
	case resp.KindInt:
		return strconv.FormatInt(v.N, 10)
	case resp.KindDouble:
		return string(number.AppendFloat(nil, v.Double()))
	case resp.KindVerbatim:
		return v.Text[min(len("txt:"), len(v.Text)):]
	case resp.KindBool, resp.KindArray, resp.KindSet, resp.KindPush, resp.KindMap:
		return fmt.Sprint(r.Value())
	default:
		return v.Text
	}
}

// Int returns an integer, or a string that holds one. For a null it returns [ErrNotFound].
func (r Reply) Int() (int64, error) {
	if r.value.Kind == resp.KindInt {
		return r.value.N, nil
	}
	text, err := asText(r, r.Err())
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(text, 10, 64)
}

// Float returns a number, or a string that holds one. For a null it returns [ErrNotFound].
func (r Reply) Float() (float64, error) {
	if r.value.Kind == resp.KindDouble {
		return r.value.Double(), nil
	}
	text, err := asText(r, r.Err())
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(text, 64)
}

// Items returns the elements of an array or a set, or a map's keys and values in turn. Other replies have none.
func (r Reply) Items() []Reply { return wrapReplies(r.value.Items) }

// Strings is Items, with each as a String.
func (r Reply) Strings() []string {
	texts := make([]string, len(r.value.Items))
	for i, item := range r.value.Items {
		texts[i] = Reply{item}.String()
	}
	return texts
}

// Map returns a map, or an array of names and values in turn, by the String of each key.
func (r Reply) Map() map[string]Reply { return mapOf(r, func(item Reply) Reply { return item }) }

func mapOf[T any](r Reply, convert func(Reply) T) map[string]T {
	items := r.value.Items
	pairs := make(map[string]T, len(items)/2)
	for i := 0; i+1 < len(items); i += 2 {
		pairs[Reply{items[i]}.String()] = convert(Reply{items[i+1]})
	}
	return pairs
}

// Value returns the reply as nil, a string, an int64, a float64, a bool, an [Error], a []any or a map[string]any.
func (r Reply) Value() any {
	switch v := r.value; v.Kind {
	case resp.KindNull:
		return nil
	case resp.KindInt:
		return v.N
	case resp.KindDouble:
		return v.Double()
	case resp.KindBool:
		return v.Text == "t"
	case resp.KindError:
		return Error(v.Text)
	case resp.KindMap:
		return mapOf(r, Reply.Value)
	case resp.KindArray, resp.KindSet, resp.KindPush:
		values := make([]any, len(v.Items))
		for i, item := range v.Items {
			values[i] = Reply{item}.Value()
		}
		return values
	default:
		return r.String()
	}
}

// These turn the results of Do into those of a typed method.

func asText(r Reply, err error) (string, error) {
	switch {
	case err != nil:
		return "", err
	case r.IsNull():
		return "", ErrNotFound
	}
	return r.String(), nil
}

func asInt(r Reply, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return r.Int()
}

func asFloat(r Reply, err error) (float64, error) {
	if err != nil {
		return 0, err
	}
	return r.Float()
}

func asBool(r Reply, err error) (bool, error) {
	n, err := asInt(r, err)
	return n != 0, err
}

func asStrings(r Reply, err error) ([]string, error) {
	if err != nil {
		return nil, err
	}
	return r.Strings(), nil
}

func asError(_ Reply, err error) error { return err }
