package sorrel

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/server"
)

// A session that has needed more room than this for a call gives it up afterwards.
const (
	maxKeptBytes = 64 << 10
	maxKeptArgs  = 1024
)

// session is a client of the server, with room to turn Go values into requests.
type session struct {
	*server.Session
	// requests are parts of args, which are parts of text. When one of those grows, the earlier parts stay where they were.
	requests [][][]byte
	args     [][]byte
	text     []byte

	pooled bool
	idle   atomic.Bool // whoever clears it has the session
}

// do runs one command. An error reply is a reply.
func (s *session) do(ctx context.Context, args ...any) (Reply, error) {
	defer s.reset()
	if err := s.addRequest(args); err != nil {
		return Reply{}, err
	}
	var reply [1]resp.Reply
	_, err := s.Run(ctx, s.requests, reply[:])
	return Reply{reply[0]}, err
}

// batch runs commands in order, and returns the replies of those that it got to.
func (s *session) batch(ctx context.Context, commands []Command) ([]Reply, error) {
	defer s.reset()
	for _, command := range commands {
		if err := s.addRequest(command); err != nil {
			return nil, err
		}
	}
	replies := make([]resp.Reply, len(commands))
	count, err := s.Run(ctx, s.requests, replies)
	return wrapReplies(replies[:count]), err
}

func (s *session) reset() {
	if cap(s.text) > maxKeptBytes || cap(s.args) > maxKeptArgs {
		s.requests, s.args, s.text = nil, nil, nil
	}
	s.requests, s.args, s.text = s.requests[:0], s.args[:0], s.text[:0]
}

func (s *session) addRequest(args []any) error {
	first := len(s.args)
	for _, arg := range args {
		switch arg := arg.(type) {
		case string:
			s.endArg(append(s.text, arg...))
		case []byte:
			s.endArg(append(s.text, arg...))
		case []string:
			for _, word := range arg {
				s.endArg(append(s.text, word...))
			}
		case []any:
			return errors.New("sorrel: an argument cannot be a []any; pass its elements one by one")
		case time.Duration:
			return errors.New("sorrel: an argument cannot be a time.Duration; pass the seconds or milliseconds that the command takes")
		default:
			text, err := appendScalar(s.text, arg)
			if err != nil {
				return err
			}
			s.endArg(text)
		}
	}
	s.requests = append(s.requests, s.args[first:])
	return nil
}

// endArg takes text with one more argument appended.
func (s *session) endArg(text []byte) {
	s.args, s.text = append(s.args, text[len(s.text):len(text):len(text)]), text
}

func appendScalar(text []byte, arg any) ([]byte, error) {
	switch v := reflect.ValueOf(arg); {
	case v.CanInt():
		return strconv.AppendInt(text, v.Int(), 10), nil
	case v.CanUint():
		return strconv.AppendUint(text, v.Uint(), 10), nil
	case v.CanFloat():
		return strconv.AppendFloat(text, v.Float(), 'f', -1, reflect.TypeOf(arg).Bits()), nil
	case v.Kind() == reflect.String:
		return append(text, v.String()...), nil
	case v.Kind() == reflect.Slice && reflect.TypeOf(arg).Elem().Kind() == reflect.Uint8:
		return append(text, v.Bytes()...), nil
	case v.Kind() == reflect.Bool && v.Bool():
		return append(text, '1'), nil
	case v.Kind() == reflect.Bool:
		return append(text, '0'), nil
	}
	return nil, fmt.Errorf("sorrel: an argument cannot be a %v; pass a string, bytes or a number", reflect.TypeOf(arg))
}
