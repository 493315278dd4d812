package zsetcmd

import (
	"bytes"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/geo"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

const (
	// geoPasses is about how often a search reads a set in the small form: once a cell.
	geoPasses = 9
	// What reading one score costs, and printing one WITH option, as Tx.AffordBytes counts.
	bytesPerGeoWork, bytesPerGeoExtra = 4, 64
	// usualGeoHits is how many hits fit on the stack.
	usualGeoHits = 128
	// geoPrefetched is how many members are fetched at once.
	geoPrefetched = 32
)

func (f geoForm) search(c *handler.Call) error {
	source := 0
	if f&destinationFirst != 0 {
		source = 1
	}
	var set zset.Set
	exists, err := readZset(c, &set, source, geoPasses+len(c.Args)/2)
	if err != nil {
		return err
	}
	var z *zset.Set
	if exists {
		z = &set
	}
	r := geoRequest{form: f}
	if err := r.parse(c.Args, z); err != nil {
		return err
	}
	hits := make([]geo.Hit, 0, usualGeoHits)
	if exists {
		hits, err = geo.Search(z, &r.Query, hits, func(work int) error { return c.Tx.AffordBytes(work * bytesPerGeoWork) })
	}
	switch {
	case err != nil:
		return err
	case r.destination > 0:
		return r.store(c, z, hits)
	}
	return r.reply(c, z, hits)
}

func (r *geoRequest) reply(c *handler.Call, z *zset.Set, hits []geo.Hit) error {
	var buf packed.Buffer
	extras := r.extras()
	c.Reply.Array(len(hits))
	for i, hit := range hits {
		if i%geoPrefetched == 0 {
			prefetchHits(z, hits[i:])
		}
		member, _ := z.At(hit.Place, &buf)
		if err := c.Tx.AffordBytes(len(member) + extras*bytesPerGeoExtra); err != nil {
			return err
		}
		if extras > 0 {
			c.Reply.Array(1 + extras)
		}
		if c.Reply.Bulk(member); r.withDistance {
			replyDistance(c, hit.Distance/r.Unit)
		}
		if r.withScore {
			c.Reply.Int(int64(hit.Score))
		}
		if r.withCoordinates {
			replyPoint(c, geo.PointOf(hit.Score))
		}
	}
	return nil
}

// prefetchHits overlaps the cache misses of reading the first few members.
func prefetchHits(z *zset.Set, hits []geo.Hit) {
	var places [geoPrefetched]zset.Place
	hits = hits[:min(len(hits), len(places))]
	for i := range hits {
		places[i] = hits[i].Place
	}
	z.Prefetch(places[:len(hits)])
}

func (r *geoRequest) store(c *handler.Call, z *zset.Set, hits []geo.Hit) error {
	const bytesPerInsertion = 512
	var buf packed.Buffer
	for _, hit := range hits {
		member, _ := z.At(hit.Place, &buf)
		if err := c.Tx.AffordBytes(len(member) + bytesPerInsertion); err != nil {
			return err
		}
	}
	limits := zsetLimits(c)
	if err := c.AffordFilling(0, len(hits), limits.Members); err != nil {
		return err
	}
	body := c.Tx.Env().Scratch()
	result := zset.Create(body)
	result.Reserve(len(hits), limits)
	for _, hit := range hits {
		member, score := z.At(hit.Place, &buf)
		if r.storeDistance {
			score = hit.Distance / r.Unit
		}
		result.Update(member, score, 0, limits)
	}
	event := "georadiusstore"
	if r.form&destinationFirst != 0 {
		event = "geosearchstore"
	}
	destination := slices.IndexFunc(c.Keys, func(key engine.Key) bool { return bytes.Equal(key.Name, c.Args[r.destination]) })
	c.StoreResult(destination, keyspace.SortedSet, event, body.Bytes())
	return nil
}
