package sorrel

import "context"

// SAdd adds members to a set, and returns how many are new.
func (c Commands) SAdd(ctx context.Context, key string, members ...string) (int64, error) {
	return asInt(c.Do(ctx, "SADD", key, members))
}

// SRem removes members from a set, and returns how many there were.
func (c Commands) SRem(ctx context.Context, key string, members ...string) (int64, error) {
	return asInt(c.Do(ctx, "SREM", key, members))
}

// SIsMember reports whether a set has a member.
func (c Commands) SIsMember(ctx context.Context, key, member string) (bool, error) {
	return asBool(c.Do(ctx, "SISMEMBER", key, member))
}

// SMembers returns the members of a set, in no particular order.
func (c Commands) SMembers(ctx context.Context, key string) ([]string, error) {
	return asStrings(c.Do(ctx, "SMEMBERS", key))
}

// SCard returns the number of members in a set.
func (c Commands) SCard(ctx context.Context, key string) (int64, error) {
	return asInt(c.Do(ctx, "SCARD", key))
}
