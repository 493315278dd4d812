package clients

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/internal/testkit"
)

func TestRedsyncKeepsALockThroughACrash(t *testing.T) {
	port, crash := startDurable(t)
	client := redis.NewClient(&redis.Options{Addr: loopback(port)})
	defer client.Close()
	locks := redsync.New(goredis.NewPool(client))
	newMutex := func() *redsync.Mutex {
		return locks.NewMutex("account", redsync.WithExpiry(time.Hour), redsync.WithTries(100_000), redsync.WithRetryDelay(time.Millisecond))
	}

	contend(t, newMutex)
	holder := newMutex()
	if err := holder.Lock(); err != nil {
		t.Fatal(err)
	}
	crash()
	testkit.Eventually(t, "the server answers", func() bool { return client.Get(t.Context(), "account").Val() != "" })

	rival := newMutex()
	if rival.TryLock() == nil {
		t.Error("a rival took the lock")
	}
	if released, _ := rival.Unlock(); released {
		t.Error("a rival released the lock")
	}
	if extended, err := holder.Extend(); !extended {
		t.Errorf("extending the lock: %v", err)
	}
	if released, err := holder.Unlock(); !released {
		t.Errorf("releasing the lock: %v", err)
	}
	contend(t, newMutex)
}

// contend has several clients take turns at a lock.
func contend(t *testing.T, newMutex func() *redsync.Mutex) {
	var holders atomic.Int32
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range 20 {
				mutex := newMutex()
				if err := mutex.Lock(); err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) != 1 {
					t.Error("two clients hold the lock")
				}
				extended, _ := mutex.Extend()
				holders.Add(-1)
				if released, err := mutex.Unlock(); !extended || !released {
					t.Errorf("extended %v, released %v: %v", extended, released, err)
				}
			}
		})
	}
	clients.Wait()
}
