package clients

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/redis/go-redis/v9"
	"github.com/redis/rueidis"

	"github.com/sorreldb/sorrel/internal/testkit"
)

const sumScript = "return redis.call('GET', KEYS[1]) + redis.call('GET', KEYS[2])"

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(testkit.Timeout):
		t.Fatal("nothing has arrived")
	}
	return value
}

func hear(t *testing.T, subscription *redis.PubSub, want string) {
	t.Helper()
	if got, err := subscription.ReceiveTimeout(t.Context(), testkit.Timeout); err != nil || fmt.Sprint(got) != want {
		t.Fatalf("heard %v (%v), want %s", got, err, want)
	}
}

func (c *cluster) goRedis(t *testing.T, options redis.ClusterOptions) *redis.ClusterClient {
	options.Addrs, options.ReadTimeout = c.seeds(), testkit.Timeout
	client := redis.NewClusterClient(&options)
	t.Cleanup(func() { client.Close() })
	return client
}

func (c *cluster) testGoRedis(t *testing.T) {
	ctx, client, replicas := t.Context(), c.goRedis(t, redis.ClusterOptions{}), c.goRedis(t, redis.ClusterOptions{ReadOnly: true, Protocol: 2})
	for _, tag := range tags {
		one, two := tag+"go1", tag+"go2"
		expect(t, client.MSet(ctx, one, 1, two, 2), "OK")
		err := client.Watch(ctx, func(tx *redis.Tx) error {
			_, err := tx.TxPipelined(ctx, func(p redis.Pipeliner) error { return errors.Join(p.Incr(ctx, one).Err(), p.Incr(ctx, two).Err()) })
			return err
		}, one)
		if err != nil {
			t.Fatal(err)
		}
		expect[any](t, redis.NewScript(sumScript).Run(ctx, client, []string{one, two}), int64(5))
		testkit.Eventually(t, "a follower has the write", func() bool { return replicas.Get(ctx, two).Val() == "3" })

		subscription := client.SSubscribe(ctx, tag)
		hear(t, subscription, "ssubscribe: "+tag)
		expect(t, client.SPublish(ctx, tag, "hello"), 1)
		hear(t, subscription, "Message<"+tag+": hello>")
		subscription.Close()
	}
	if c.followersRan(t, "get") < len(tags) {
		t.Error("the followers have not served the reads")
	}
	if err := client.Rename(ctx, "{a}go1", "{b}go1").Err(); !redis.HasErrorPrefix(err, "CROSSSLOT") {
		t.Errorf("a rename across slots gives %v", err)
	}

	const piped = 200
	if _, err := client.Pipelined(ctx, func(p redis.Pipeliner) error {
		for i := range piped {
			p.Incr(ctx, "piped"+strconv.Itoa(i))
		}
		return nil
	}); err != nil {
		t.Error(err)
	}
	expect(t, client.DBSize(ctx), int64(piped+2*len(tags)))

	subscription := client.Subscribe(ctx, "news")
	defer subscription.Close()
	hear(t, subscription, "subscribe: news")
	for _, port := range c.ports {
		testkit.Dial(t, loopback(port)).Do("PUBLISH", "news", port)
		hear(t, subscription, "Message<news: "+port+">")
	}
}

func (c *cluster) rueidis(t *testing.T, fromReplicas bool) rueidis.Client {
	options := rueidis.ClientOption{InitAddress: c.seeds(), ConnWriteTimeout: testkit.Timeout}
	if fromReplicas {
		options.SendToReplicas = func(command rueidis.Completed) bool { return command.IsReadOnly() }
	}
	client, err := rueidis.NewClient(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func (c *cluster) testRueidis(t *testing.T) {
	ctx, client, replicas := t.Context(), c.rueidis(t, false), c.rueidis(t, true)
	b := client.B
	gives := func(want string, results ...rueidis.RedisResult) {
		t.Helper()
		if got, err := results[len(results)-1].ToAny(); err != nil || fmt.Sprint(got) != want {
			t.Fatalf("got %v (%v), want %s", got, err, want)
		}
	}
	var keys []string
	for _, tag := range tags {
		one, two := tag+"rue1", tag+"rue2"
		keys = append(keys, two)
		gives("OK", client.Do(ctx, b().Mset().KeyValue().KeyValue(one, "1").KeyValue(two, "2").Build()))
		gives("1", client.DoCache(ctx, b().Get().Key(one).Cache(), time.Hour))
		gives("[2 3]", client.DoMulti(ctx, b().Multi().Build(), b().Incr().Key(one).Build(), b().Incr().Key(two).Build(), b().Exec().Build())...)
		gives("5", rueidis.NewLuaScript(sumScript).Exec(ctx, client, []string{one, two}, nil))
		testkit.Eventually(t, "the cache and a follower have the writes", func() bool {
			cached, _ := client.DoCache(ctx, b().Get().Key(one).Cache(), time.Hour).ToString()
			length, _ := replicas.Do(ctx, b().Strlen().Key(two).Build()).ToInt64()
			return cached == "2" && length == 1
		})
	}
	if c.followersRan(t, "strlen") < len(tags) {
		t.Error("the followers have not served the reads")
	}
	values, err := rueidis.MGet(client, ctx, keys)
	if err != nil || slices.ContainsFunc(keys, func(key string) bool { value := values[key]; n, _ := value.AsInt64(); return n != 3 }) {
		t.Errorf("a read across groups gives %v: %v", values, err)
	}

	listening, stop := context.WithCancel(ctx)
	defer stop()
	heard := make(chan string, 1000)
	for _, subscribe := range []rueidis.Completed{b().Subscribe().Channel("rue").Build(), b().Ssubscribe().Channel("{a}rue").Build()} {
		go client.Receive(listening, subscribe, func(m rueidis.PubSubMessage) { heard <- m.Message }) //nolint:errcheck // stop ends it
	}
	arrives := func(message string, publish func()) {
		testkit.Eventually(t, message+" arrives", func() bool { // the subscription may not have begun
			for publish(); len(heard) > 0; {
				if <-heard == message {
					return true
				}
			}
			return false
		})
	}
	arrives("shard", func() { client.Do(ctx, b().Spublish().Channel("{a}rue").Message("shard").Build()) })
	for addr, node := range client.Nodes() {
		arrives(addr, func() { node.Do(ctx, b().Publish().Channel("rue").Message(addr).Build()) })
	}
}

func (c *cluster) testConsole(t *testing.T) {
	expect(t, c.goRedis(t, redis.ClusterOptions{}).Set(t.Context(), "{b}shown", 1, 0), "OK")
	b := startBrowser(t)
	b.do(chromedp.Navigate("http://" + loopback(c.console)))
	b.click("Cluster")
	for _, text := range []string{"each with a leader", "This node", "0–5460", loopback(c.ports[8])} {
		b.see(text)
	}
	b.look("cluster")
	b.click("Keys")
	b.fill("Search keys", "{b}shown")
	b.click("{b}shown")
	b.see("No expiry")
	b.look("cluster-keys")
	b.do(chromedp.Navigate("http://" + loopback(c.console) + "/#/keys?key=a"))
	b.see("slot, 15495, is served by 127.0.0.1:")
}
