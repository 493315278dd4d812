package persist_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/vfs"
)

// everyType writes a key of every kind, each named after @. readEveryType reads them back.
const (
	everyType = `SET @text words; SET @number 12 PXAT 4102444800000; INCRBYFLOAT @float 1.5; SETBIT @bits 9 1; PFADD @sketch a b
		RPUSH @list a 2 c; SADD @integers 1 2; SADD @set a; ZADD @zset 1.5 a 2 b; GEOADD @places 1 2 a
		HSET @hash a 1 b 2; HPEXPIREAT @hash 4102444800000 FIELDS 1 a
		XADD @stream 1-1 a 1; XADD @stream 2-1 b 2; XGROUP CREATE @stream g 0; XREADGROUP GROUP g c COUNT 1 STREAMS @stream >
		SET @moved away; MOVE @moved 3`
	readEveryType = `MGET @text @number @float @bits; PEXPIRETIME @number; PFCOUNT @sketch @sketch; LRANGE @list 0 -1
		SMEMBERS @integers; SMEMBERS @set; ZRANGE @zset 0 -1 WITHSCORES; GEOHASH @places a
		HMGET @hash a b; HPEXPIRETIME @hash FIELDS 2 a b; XRANGE @stream - +; XPENDING @stream g
		SELECT 3; GET @moved; SELECT 0; FCALL @one 0; DBSIZE`
)

// play pipelines some commands, and returns their replies, a line each.
func (n *node) play(script, prefix string) string {
	commands := strings.FieldsFunc(strings.ReplaceAll(script, "@", prefix), func(r rune) bool { return r == ';' || r == '\n' })
	for _, command := range commands {
		n.Send(strings.Fields(command)...)
	}
	n.Flush()
	var replies strings.Builder
	for _, command := range commands {
		fmt.Fprintln(&replies, strings.TrimSpace(command), "=>", n.Receive())
	}
	return replies.String()
}

func (n *node) contents() string {
	return n.play(readEveryType, "saved_") + n.play(readEveryType, "journalled_")
}

// smallServer has every type both in its snapshot and in its journal.
func smallServer(s site) *node {
	n := s.start("--save", "")
	for _, prefix := range []string{"saved_", "journalled_"} {
		n.Do("FUNCTION", "LOAD", fmt.Sprintf("#!lua name=%[1]s\nredis.register_function('%[1]sone', function() return 1 end)", prefix))
		if replies := n.play(everyType, prefix); strings.Contains(replies, "=> -") {
			s.t.Fatal(replies)
		}
		if prefix == "saved_" {
			n.expect("SAVE", "+OK")
		}
	}
	return n
}

func TestCampaignOfFlips(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.segmentBytes = 2 * vfs.BlockBytes
	n := smallServer(s)
	want := n.contents()
	// After a crash, damage to the last batch is a torn tail. This one leaves the data as it is.
	n.expect("SET saved_text words", "+OK")
	crashed := s.afterPowerCut()
	n.stop()
	t.Run("after a clean stop", func(t *testing.T) { flipEachByte(t, s, want) })
	t.Run("after a crash", func(t *testing.T) { flipEachByte(t, crashed, want) })
}

// flipEachByte fails unless each flip stops the start with the file's name, or leaves the data as it was.
func flipEachByte(t *testing.T, whole site, want string) {
	random := rand.New(rand.NewPCG(*seed, 0))
	reported, harmless := 0, 0
	for _, name := range append(whole.named(""), "dump.rdb") {
		data := whole.read(name)
		first, step := sample(37)
		for at := first; at < len(data) && !t.Failed(); at += step {
			if !*everyPoint && !bytes.ContainsFunc(data[at:min(at+step, len(data))], func(r rune) bool { return r != 0 }) && random.IntN(8) > 0 {
				continue // most of a segment is zeros
			}
			t.Run(fmt.Sprint(filepath.Base(name), " at ", at), func(t *testing.T) {
				s := whole.on(whole.files.Kill())
				s.t = t
				flip(s, name, at, data[at]^byte(1+random.IntN(255)))
				n, err := s.tryStart(pureCache()...)
				if err != nil {
					if reported++; !strings.Contains(err.Error(), s.path(name)) {
						t.Errorf("the start's error does not name the file: %v", err)
					}
				} else if harmless++; n.contents() != want {
					t.Errorf("the server holds\n%s\nwant\n%s\n%s", n.contents(), want, n.log)
				}
			})
		}
	}
	t.Logf("%d flips were reported, and %d harmless", reported, harmless)
}

func flip(s site, name string, at int, to byte) {
	f, err := s.files.Update(s.path(name))
	must(s.t, err)
	defer f.Close()
	_, err = f.WriteAt([]byte{to}, int64(at))
	must(s.t, err)
	must(s.t, f.Sync())
}
