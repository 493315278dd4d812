package sorrel

import "context"

// Scored is a member of a sorted set.
type Scored struct {
	Member string
	Score  float64
}

// ZAdd adds a member to a sorted set or changes its score, and reports whether it is new.
func (c Commands) ZAdd(ctx context.Context, key, member string, score float64) (bool, error) {
	return asBool(c.Do(ctx, "ZADD", key, score, member))
}

// ZIncrBy adds to a member's score, which starts at 0, and returns the sum.
func (c Commands) ZIncrBy(ctx context.Context, key, member string, n float64) (float64, error) {
	return asFloat(c.Do(ctx, "ZINCRBY", key, n, member))
}

// ZScore returns a member's score, or [ErrNotFound].
func (c Commands) ZScore(ctx context.Context, key, member string) (float64, error) {
	return asFloat(c.Do(ctx, "ZSCORE", key, member))
}

// ZRank returns how many members come before one, or [ErrNotFound].
func (c Commands) ZRank(ctx context.Context, key, member string) (int64, error) {
	return asInt(c.Do(ctx, "ZRANK", key, member))
}

// ZRange returns the members from rank start to stop, both included, with the lowest score first. -1 is the last.
func (c Commands) ZRange(ctx context.Context, key string, start, stop int64) ([]Scored, error) {
	return asScored(c.Do(ctx, "ZRANGE", key, start, stop, "WITHSCORES"))
}

// ZRevRange is ZRange with the highest score first.
func (c Commands) ZRevRange(ctx context.Context, key string, start, stop int64) ([]Scored, error) {
	return asScored(c.Do(ctx, "ZRANGE", key, start, stop, "REV", "WITHSCORES"))
}

// ZRangeByScore returns the members with scores from low to high, both included. Either may be infinite.
func (c Commands) ZRangeByScore(ctx context.Context, key string, low, high float64) ([]Scored, error) {
	return asScored(c.Do(ctx, "ZRANGE", key, low, high, "BYSCORE", "WITHSCORES"))
}

// ZRem removes members from a sorted set, and returns how many there were.
func (c Commands) ZRem(ctx context.Context, key string, members ...string) (int64, error) {
	return asInt(c.Do(ctx, "ZREM", key, members))
}

// ZCard returns the number of members in a sorted set.
func (c Commands) ZCard(ctx context.Context, key string) (int64, error) {
	return asInt(c.Do(ctx, "ZCARD", key))
}

// GeoAdd puts a member of a sorted set at a place, and reports whether it is new.
func (c Commands) GeoAdd(ctx context.Context, key, member string, longitude, latitude float64) (bool, error) {
	return asBool(c.Do(ctx, "GEOADD", key, longitude, latitude, member))
}

// GeoSearch returns the members within some metres of a place, the nearest first.
func (c Commands) GeoSearch(ctx context.Context, key string, longitude, latitude, metres float64) ([]string, error) {
	return asStrings(c.Do(ctx, "GEOSEARCH", key, "FROMLONLAT", longitude, latitude, "BYRADIUS", metres, "m", "ASC"))
}

func asScored(r Reply, err error) ([]Scored, error) {
	if err != nil {
		return nil, err
	}
	flat := r.value.Items // as it is on a Conn that has gone back to RESP2
	if len(flat) > 0 && flat[0].Items != nil {
		flat = nil
		for _, pair := range r.value.Items {
			flat = append(flat, pair.Items...)
		}
	}
	members := make([]Scored, len(flat)/2)
	for i := range members {
		members[i].Member = flat[2*i].Text
		if members[i].Score, err = (Reply{flat[2*i+1]}).Float(); err != nil {
			return nil, err
		}
	}
	return members, nil
}
