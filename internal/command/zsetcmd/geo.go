package zsetcmd

import (
	"strings"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/geo"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

// parsePoint reads the longitude and latitude that args start with.
func parsePoint(args [][]byte) (geo.Point, error) {
	longitude, isLongitude := number.ParseFloat(args[0])
	latitude, isLatitude := number.ParseFloat(args[1])
	switch p := (geo.Point{Longitude: longitude, Latitude: latitude}); {
	case !isLongitude || !isLatitude:
		return p, handler.ErrNotFloat
	case !p.Valid():
		text := handler.Errorf("ERR invalid longitude,latitude pair %f,%f", longitude, latitude).Error()
		return p, handler.Error(strings.NewReplacer("+Inf", "inf", "-Inf", "-inf").Replace(text))
	default:
		return p, nil
	}
}

// parseUnit returns the metres in a unit of length.
func parseUnit(word []byte) (float64, error) {
	switch {
	case handler.Is(word, "m"):
		return 1, nil
	case handler.Is(word, "km"):
		return 1000, nil
	case handler.Is(word, "ft"):
		return 0.3048, nil
	case handler.Is(word, "mi"):
		return 1609.34, nil
	}
	return 0, handler.Error("ERR unsupported unit provided. please use M, KM, FT, MI")
}

func replyPoint(c *handler.Call, p geo.Point) {
	c.Reply.Array(2)
	c.Reply.Double(p.Longitude)
	c.Reply.Double(p.Latitude)
}

func replyDistance(c *handler.Call, distance float64) {
	c.Reply.Bulk(geo.AppendDistance(make([]byte, 0, geo.MaxDistanceLen), distance))
}

func geoadd(c *handler.Call) error {
	var r zaddRequest
	args := c.Args[2:]
	for len(args) > 0 && (handler.Is(args[0], "nx") || handler.Is(args[0], "xx") || handler.Is(args[0], "ch")) {
		r.takeOption(args[0])
		args = args[1:]
	}
	if len(args) == 0 || len(args)%3 != 0 || r.rule == zset.OnlyNew|zset.OnlyExisting {
		return handler.ErrSyntax
	}
	pairs, scores := make([][]byte, 0, 8), make([]float64, 0, 4)
	for ; len(args) > 0; args = args[3:] {
		p, err := parsePoint(args)
		if err != nil {
			return err
		}
		pairs, scores = append(pairs, args[1:3]...), append(scores, p.Score())
	}
	r.pairs = pairs
	return r.run(c, scores)
}

func geopos(c *handler.Call) error {
	return replyEachPoint(c, replyPoint, c.Reply.NullArray)
}

func geohash(c *handler.Call) error {
	return replyEachPoint(c, func(c *handler.Call, p geo.Point) { hash := p.Hash(); c.Reply.Bulk(hash[:]) }, c.Reply.Null)
}

func replyEachPoint(c *handler.Call, present func(*handler.Call, geo.Point), absent func()) error {
	members := c.Args[2:]
	var z zset.Set
	exists, err := readZset(c, &z, 0, len(members))
	if err != nil {
		return err
	}
	c.Reply.Array(len(members))
	for _, member := range members {
		if !exists {
			absent()
		} else if score, ok := z.Score(member); ok {
			present(c, geo.PointOf(score))
		} else {
			absent()
		}
	}
	return nil
}

func geodist(c *handler.Call) (err error) {
	unit := 1.0
	if len(c.Args) > 5 {
		return handler.ErrSyntax
	} else if len(c.Args) == 5 {
		if unit, err = parseUnit(c.Args[4]); err != nil {
			return err
		}
	}
	var z zset.Set
	exists, err := readZset(c, &z, 0, 2)
	if err != nil {
		return err
	}
	if exists {
		from, hasFrom := z.Score(c.Args[2])
		if to, hasTo := z.Score(c.Args[3]); hasFrom && hasTo {
			replyDistance(c, geo.Distance(geo.PointOf(from), geo.PointOf(to))/unit)
			return nil
		}
	}
	c.Reply.Null()
	return nil
}
