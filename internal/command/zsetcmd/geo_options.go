package zsetcmd

import (
	"math"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/geo"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

// geoForm is how one of the six searching commands spells its request.
type geoForm uint8

const (
	aroundPoint      geoForm = 1 << iota // the centre and the radius follow the key
	aroundMember                         // likewise, with a member as the centre
	areaOptions                          // FROMLONLAT, BYBOX and the rest give the area
	storeOptions                         // STORE and STOREDIST name a destination
	destinationFirst                     // a destination comes before the key
)

// geoRequest is a search, and what to do with its hits.
type geoRequest struct {
	geo.Query
	form                                     geoForm
	fromMember, fromPoint, byRadius          bool
	withDistance, withScore, withCoordinates bool
	// destination is a position in the request, or 0 if the hits are the reply.
	destination   int
	storeDistance bool
}

func (r *geoRequest) extras() (n int) {
	for _, wanted := range [...]bool{r.withDistance, r.withScore, r.withCoordinates} {
		if wanted {
			n++
		}
	}
	return n
}

// parse reads a request on a set, which is nil if there is no such key.
func (r *geoRequest) parse(args [][]byte, z *zset.Set) error {
	i, err := r.parseFixed(args, z)
	for err == nil && i < len(args) {
		var words int
		words, err = r.parseOption(args, i, z)
		i += words
	}
	switch {
	case err != nil:
		return err
	case r.destination > 0 && r.extras() > 0 && r.form&destinationFirst != 0:
		return handler.Error("ERR GEOSEARCHSTORE is not compatible with WITHDIST, WITHHASH and WITHCOORD options")
	case r.destination > 0 && r.extras() > 0:
		return handler.Error("ERR STORE option in GEORADIUS is not compatible with WITHDIST, WITHHASH and WITHCOORD options")
	case r.form&areaOptions != 0 && !r.fromMember && !r.fromPoint:
		return handler.Errorf("ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for %s", args[0])
	case r.form&areaOptions != 0 && !r.byRadius && !r.IsBox:
		return handler.Errorf("ERR exactly one of BYRADIUS and BYBOX can be specified for %s", args[0])
	case r.Any && r.Limit == 0:
		return handler.Error("ERR the ANY argument requires COUNT argument")
	case r.Limit > 0 && !r.Any && r.Order == geo.AsFound:
		r.Order = geo.NearestFirst
	}
	return nil
}

// parseFixed reads the arguments that have fixed positions, and returns that of the first option.
func (r *geoRequest) parseFixed(args [][]byte, z *zset.Set) (_ int, err error) {
	switch {
	case r.form&aroundPoint != 0:
		if r.Centre, err = parsePoint(args[2:]); err == nil {
			err = r.parseRadius(args[4:])
		}
		return 6, err
	case r.form&aroundMember != 0:
		if err = r.centreOn(args[2], z); err == nil && z != nil { // without a key, Redis does not read the radius
			err = r.parseRadius(args[3:])
		}
		return 5, err
	case r.form&destinationFirst != 0:
		r.destination = 1
		return 3, nil
	}
	return 2, nil
}

// parseOption reads the option at args[i], and returns how many words it has.
func (r *geoRequest) parseOption(args [][]byte, i int, z *zset.Set) (words int, err error) {
	switch option, operands := args[i], args[i+1:]; {
	case handler.Is(option, "withdist"):
		r.withDistance = true
	case handler.Is(option, "withhash"):
		r.withScore = true
	case handler.Is(option, "withcoord"):
		r.withCoordinates = true
	case handler.Is(option, "any"):
		r.Any = true
	case handler.Is(option, "asc"):
		r.Order = geo.NearestFirst
	case handler.Is(option, "desc"):
		r.Order = geo.FarthestFirst
	case handler.Is(option, "count") && len(operands) > 0:
		return 2, r.parseCount(operands[0])
	case r.form&storeOptions != 0 && (handler.Is(option, "store") || handler.Is(option, "storedist")) && len(operands) > 0:
		r.destination, r.storeDistance = i+1, handler.Is(option, "storedist")
		return 2, nil
	case r.form&destinationFirst != 0 && handler.Is(option, "storedist"):
		r.storeDistance = true
	case r.form&areaOptions != 0:
		return r.parseAreaOption(option, operands, z)
	default:
		return 0, handler.ErrSyntax
	}
	return 1, nil
}

func (r *geoRequest) parseAreaOption(option []byte, operands [][]byte, z *zset.Set) (words int, err error) {
	switch {
	case handler.Is(option, "frommember") && len(operands) >= 1 && !r.fromPoint:
		r.fromMember = true
		return 2, r.centreOn(operands[0], z)
	case handler.Is(option, "fromlonlat") && len(operands) >= 2 && !r.fromMember:
		r.fromPoint = true
		r.Centre, err = parsePoint(operands)
		return 3, err
	case handler.Is(option, "byradius") && len(operands) >= 2 && !r.IsBox:
		r.byRadius = true
		return 3, r.parseRadius(operands)
	case handler.Is(option, "bybox") && len(operands) >= 3 && !r.byRadius:
		r.IsBox = true
		return 4, r.parseBox(operands)
	}
	return 0, handler.ErrSyntax
}

func (r *geoRequest) centreOn(member []byte, z *zset.Set) error {
	if z == nil {
		return nil
	}
	score, ok := z.Score(member)
	if !ok {
		return handler.Error("ERR could not decode requested zset member")
	}
	r.Centre = geo.PointOf(score)
	return nil
}

func (r *geoRequest) parseCount(arg []byte) error {
	count, ok := number.ParseInt(arg)
	if !ok {
		return handler.ErrNotInteger
	}
	if count <= 0 {
		return handler.Error("ERR COUNT must be > 0")
	}
	r.Limit = int(min(count, math.MaxInt))
	return nil
}

func (r *geoRequest) parseRadius(args [][]byte) (err error) {
	var ok bool
	if r.Radius, ok = number.ParseFloat(args[0]); !ok {
		return handler.Error("ERR need numeric radius")
	}
	if r.Radius < 0 {
		return handler.Error("ERR radius cannot be negative")
	}
	r.Unit, err = parseUnit(args[1])
	return err
}

func (r *geoRequest) parseBox(args [][]byte) (err error) {
	var ok bool
	if r.Width, ok = number.ParseFloat(args[0]); !ok {
		return handler.Error("ERR need numeric width")
	}
	if r.Height, ok = number.ParseFloat(args[1]); !ok {
		return handler.Error("ERR need numeric height")
	}
	if r.Width < 0 || r.Height < 0 {
		return handler.Error("ERR height or width cannot be negative")
	}
	r.Unit, err = parseUnit(args[2])
	return err
}
