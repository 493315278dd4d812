package sorrel

import (
	"context"
	"time"
)

// Get returns a key's string, or [ErrNotFound].
func (c Commands) Get(ctx context.Context, key string) (string, error) {
	return asText(c.Do(ctx, "GET", key))
}

// MGet returns the strings of those keys that have one.
func (c Commands) MGet(ctx context.Context, keys ...string) (map[string]string, error) {
	reply, err := c.Do(ctx, "MGET", keys)
	if err != nil {
		return nil, err
	}
	found := make(map[string]string, len(keys))
	for i, value := range reply.Items() {
		if !value.IsNull() {
			found[keys[i]] = value.String()
		}
	}
	return found, nil
}

// Set stores a string, which expires after ttl unless that is 0.
func (c Commands) Set(ctx context.Context, key string, value any, ttl time.Duration) error {
	if ttl == 0 {
		return asError(c.Do(ctx, "SET", key, value))
	}
	return asError(c.Do(ctx, "SET", key, value, "PX", milliseconds(ttl)))
}

// SetNX is Set unless the key exists, and reports whether it stored the string.
func (c Commands) SetNX(ctx context.Context, key string, value any, ttl time.Duration) (bool, error) {
	if ttl == 0 {
		return asBool(c.Do(ctx, "SETNX", key, value))
	}
	reply, err := c.Do(ctx, "SET", key, value, "NX", "PX", milliseconds(ttl))
	return err == nil && !reply.IsNull(), err
}

// IncrBy adds to a counter, which starts at 0, and returns the sum.
func (c Commands) IncrBy(ctx context.Context, key string, n int64) (int64, error) {
	return asInt(c.Do(ctx, "INCRBY", key, n))
}

// SetBit sets or clears a bit of a string, and returns what it was.
func (c Commands) SetBit(ctx context.Context, key string, offset int64, set bool) (bool, error) {
	return asBool(c.Do(ctx, "SETBIT", key, offset, set))
}

// GetBit reports whether a bit of a string is set.
func (c Commands) GetBit(ctx context.Context, key string, offset int64) (bool, error) {
	return asBool(c.Do(ctx, "GETBIT", key, offset))
}

// BitCount returns the number of bits that are set in a string.
func (c Commands) BitCount(ctx context.Context, key string) (int64, error) {
	return asInt(c.Do(ctx, "BITCOUNT", key))
}

// PFAdd adds elements to a HyperLogLog, and reports whether that changed it.
func (c Commands) PFAdd(ctx context.Context, key string, elements ...string) (bool, error) {
	return asBool(c.Do(ctx, "PFADD", key, elements))
}

// PFCount estimates the number of different elements in some HyperLogLogs together.
func (c Commands) PFCount(ctx context.Context, keys ...string) (int64, error) {
	return asInt(c.Do(ctx, "PFCOUNT", keys))
}
