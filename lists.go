package sorrel

import "context"

// LPush puts elements at the head of a list, one after another, and returns its length.
func (c Commands) LPush(ctx context.Context, key string, elements ...string) (int64, error) {
	return asInt(c.Do(ctx, "LPUSH", key, elements))
}

// RPush puts elements at the tail of a list, and returns its length.
func (c Commands) RPush(ctx context.Context, key string, elements ...string) (int64, error) {
	return asInt(c.Do(ctx, "RPUSH", key, elements))
}

// LPop takes the first element of a list, or returns [ErrNotFound].
func (c Commands) LPop(ctx context.Context, key string) (string, error) {
	return asText(c.Do(ctx, "LPOP", key))
}

// RPop takes the last element of a list, or returns [ErrNotFound].
func (c Commands) RPop(ctx context.Context, key string) (string, error) {
	return asText(c.Do(ctx, "RPOP", key))
}

// BLPop takes the first element of the first list that has one. It waits for that until ctx ends, and then has taken none.
func (c Commands) BLPop(ctx context.Context, keys ...string) (key, element string, err error) {
	popped, err := asStrings(c.Do(ctx, "BLPOP", keys, 0))
	switch {
	case err != nil:
		return "", "", err
	case len(popped) == 0: // CLIENT UNBLOCK
		return "", "", ErrNotFound
	}
	return popped[0], popped[1], nil
}

// LRange returns the elements from start to stop, both included. -1 is the last.
func (c Commands) LRange(ctx context.Context, key string, start, stop int64) ([]string, error) {
	return asStrings(c.Do(ctx, "LRANGE", key, start, stop))
}

// LLen returns the length of a list.
func (c Commands) LLen(ctx context.Context, key string) (int64, error) {
	return asInt(c.Do(ctx, "LLEN", key))
}
