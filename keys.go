package sorrel

import (
	"context"
	"iter"
	"time"
)

// scanCount is how many keys Scan looks at in one step.
const scanCount = 500

// Del removes keys, and returns how many there were.
func (c Commands) Del(ctx context.Context, keys ...string) (int64, error) {
	return asInt(c.Do(ctx, "DEL", keys))
}

// Exists reports whether a key does.
func (c Commands) Exists(ctx context.Context, key string) (bool, error) {
	return asBool(c.Do(ctx, "EXISTS", key))
}

// Expire has a key removed after ttl, or at once if that is not positive. It reports whether there is such a key.
func (c Commands) Expire(ctx context.Context, key string, ttl time.Duration) (bool, error) {
	return asBool(c.Do(ctx, "PEXPIRE", key, milliseconds(ttl)))
}

// Persist takes away a key's expiry, and reports whether it had one.
func (c Commands) Persist(ctx context.Context, key string) (bool, error) {
	return asBool(c.Do(ctx, "PERSIST", key))
}

// TTL returns the time until a key expires, 0 if it never does, or [ErrNotFound].
func (c Commands) TTL(ctx context.Context, key string) (time.Duration, error) {
	const missing, lasting, longest = -2, -1, int64(1<<63-1) / int64(time.Millisecond)
	switch left, err := asInt(c.Do(ctx, "PTTL", key)); {
	case err != nil:
		return 0, err
	case left == missing:
		return 0, ErrNotFound
	case left == lasting:
		return 0, nil
	default: // in its last millisecond it must not seem to last
		return max(time.Duration(min(left, longest))*time.Millisecond, time.Nanosecond), nil
	}
}

// Scan yields the keys that match a glob pattern, and stops after an error. It holds nothing between two keys, so the loop
// may change them. A key that is there throughout is yielded exactly once.
func (c Commands) Scan(ctx context.Context, pattern string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for cursor := "0"; ; {
			reply, err := c.Do(ctx, "SCAN", cursor, "MATCH", pattern, "COUNT", scanCount)
			if err != nil {
				yield("", err)
				return
			}
			parts := reply.Items()
			if len(parts) != 2 { // it was queued
				yield("", Error("ERR Scan inside MULTI"))
				return
			}
			for _, key := range parts[1].Strings() {
				if !yield(key, nil) {
					return
				}
			}
			if cursor = parts[0].String(); cursor == "0" {
				return
			}
		}
	}
}

// milliseconds rounds up, so that a short time does not become none.
func milliseconds(d time.Duration) int64 {
	if d%time.Millisecond > 0 {
		return d.Milliseconds() + 1
	}
	return d.Milliseconds()
}
