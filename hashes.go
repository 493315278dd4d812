package sorrel

import "context"

// HSet stores fields of a hash, given as names and values in turn, and returns how many are new.
func (c Commands) HSet(ctx context.Context, key string, fieldsAndValues ...any) (int64, error) {
	return asInt(c.Do(ctx, append([]any{"HSET", key}, fieldsAndValues...)...))
}

// HGet returns a field's value, or [ErrNotFound].
func (c Commands) HGet(ctx context.Context, key, field string) (string, error) {
	return asText(c.Do(ctx, "HGET", key, field))
}

// HGetAll returns all the fields of a hash.
func (c Commands) HGetAll(ctx context.Context, key string) (map[string]string, error) {
	reply, err := c.Do(ctx, "HGETALL", key)
	if err != nil {
		return nil, err
	}
	return mapOf(reply, Reply.String), nil
}

// HDel removes fields, and returns how many there were.
func (c Commands) HDel(ctx context.Context, key string, fields ...string) (int64, error) {
	return asInt(c.Do(ctx, "HDEL", key, fields))
}

// HIncrBy adds to a field, which starts at 0, and returns the sum.
func (c Commands) HIncrBy(ctx context.Context, key, field string, n int64) (int64, error) {
	return asInt(c.Do(ctx, "HINCRBY", key, field, n))
}
