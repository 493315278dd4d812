package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/client"
)

// keyType is how to measure a type's keys, and what has been found of them.
type keyType struct {
	name, command, unit string

	keys, total, biggest int64
	biggestKey           string
}

// keySurvey is --bigkeys or --memkeys. It runs on the client, so that it works with Redis.
type keySurvey struct {
	*program
	types                      []*keyType
	expected, keys, namesBytes int64
	bar                        progress
	// inCluster says that the server has accepted READONLY, without which a follower would redirect every key.
	inCluster bool
}

func (p *program) findBigKeys(ctx context.Context) error {
	s := keySurvey{program: p, types: []*keyType{
		{name: "list", command: "LLEN", unit: "items"}, {name: "hash", command: "HLEN", unit: "fields"},
		{name: "stream", command: "XLEN", unit: "entries"}, {name: "string", command: "STRLEN", unit: "bytes"},
		{name: "set", command: "SCARD", unit: "members"}, {name: "zset", command: "ZCARD", unit: "members"},
	}}
	size, err := p.session.call(ctx, "DBSIZE")
	if err != nil {
		return err
	}
	readOnly, err := p.session.pipeline(ctx, []string{"READONLY"})
	if err != nil {
		return err
	}
	s.inCluster = !readOnly[0].IsError()
	p.out.print("\n# Scanning the database for the biggest key of each type.\n# To go gently, -i 0.1 pauses after every 100 calls of SCAN.\n\n")
	s.expected = size.Int()
	s.bar = p.startProgress("Scanning", s.expected)
	interrupted, stop := interruptible(ctx)
	defer stop()
	defer context.AfterFunc(interrupted, p.session.close)()
	err = p.eachBatch(interrupted, 100, func(keys []string) error { return s.measure(interrupted, keys) })
	if s.bar.erase(); interrupted.Err() != nil {
		err = fmt.Errorf("stopped after %d of %d keys", s.keys, s.expected)
	} else if err != nil {
		return err
	}
	s.summarise()
	return err
}

func (s *keySurvey) measure(ctx context.Context, keys []string) error {
	var asks [][]string
	for _, key := range keys {
		asks = append(asks, []string{"TYPE", key})
	}
	kinds, err := s.askAll(ctx, asks)
	if err != nil {
		return err
	}
	var types []*keyType
	asks = asks[:0]
	for i, key := range keys {
		if t := s.typeNamed(kinds[i].Text); t == nil {
			continue
		} else if types = append(types, t); s.memKeys {
			asks = append(asks, []string{"MEMORY", "USAGE", key})
		} else {
			asks = append(asks, []string{t.command, key})
		}
	}
	sizes, err := s.askAll(ctx, asks)
	percent := min(100*ratio(s.keys, s.expected), 100)
	for i, size := range sizes {
		s.count(types[i], asks[i][len(asks[i])-1], size.Int(), percent)
	}
	s.bar.reach(s.keys)
	return err
}

// askAll passes over a key that has changed its type or its node meanwhile, which then counts as empty.
func (s *keySurvey) askAll(ctx context.Context, asks [][]string) ([]client.Reply, error) {
	replies, err := s.session.pipeline(ctx, asks...)
	for i, reply := range replies {
		changed := strings.HasPrefix(reply.Text, "WRONGTYPE") || s.inCluster && strings.HasPrefix(reply.Text, "MOVED")
		if reply.IsError() && !changed {
			return nil, fmt.Errorf("%s of %s failed: %s", asks[i][0], quoted(asks[i][len(asks[i])-1]), reply.Text)
		}
	}
	return replies, err
}

// typeNamed returns nil for a key that has gone, or is of a module's type.
func (s *keySurvey) typeNamed(name string) *keyType {
	if at := slices.IndexFunc(s.types, func(t *keyType) bool { return t.name == name }); at >= 0 {
		return s.types[at]
	}
	return nil
}

func (s *keySurvey) unit(t *keyType) string {
	if s.memKeys {
		return "bytes"
	}
	return t.unit
}

func (s *keySurvey) count(t *keyType, key string, size int64, percent float64) {
	s.keys, s.namesBytes, t.keys, t.total = s.keys+1, s.namesBytes+int64(len(key)), t.keys+1, t.total+size
	if size <= t.biggest {
		return
	}
	if t.biggest, t.biggestKey = size, key; !s.errOut.terminal || !s.out.terminal {
		s.bar.erase()
		s.out.printf("[%05.2f%%] Biggest %-6s found so far %s with %d %s\n", percent, t.name, quoted(key), size, s.unit(t))
	}
}

func (s *keySurvey) summarise() {
	s.out.printf("\n-------- summary -------\n\nSampled %d keys in the keyspace!\nTotal key length in bytes is %d (avg len %.2f)\n\n",
		s.keys, s.namesBytes, ratio(s.namesBytes, s.keys))
	for _, t := range s.types {
		if t.biggest > 0 {
			s.out.printf("Biggest %6s found %s has %d %s\n", t.name, quoted(t.biggestKey), t.biggest, s.unit(t))
		}
	}
	s.out.print("\n")
	for _, t := range s.types {
		s.out.printf("%d %ss with %d %s (%05.2f%% of keys, avg size %.2f)\n",
			t.keys, t.name, t.total, s.unit(t), 100*ratio(t.keys, s.keys), ratio(t.total, t.keys))
	}
}

func ratio(part, whole int64) float64 { return float64(part) / float64(cmp.Or(whole, 1)) }
