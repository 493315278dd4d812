package geo

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/valuetest"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

// series sums the sine's or the cosine's Taylor series, from its first term's power, to 200 bits.
func series(x *big.Float, power int64) *big.Float {
	sum, term := new(big.Float).SetPrec(200), big.NewFloat(1).SetPrec(200)
	if power == 1 {
		term.Set(x)
	}
	for ; power < 60; power += 2 {
		sum.Add(sum, term)
		term.Mul(term, x).Mul(term, x).Quo(term, big.NewFloat(-float64((power+1)*(power+2))))
	}
	return sum
}

func TestTrigonometryRoundsCorrectly(t *testing.T) {
	const rounds = 3000
	random, misses := rand.New(rand.NewPCG(1, 2)), 0
	check := func(name string, x, got float64, exact *big.Float) {
		if want, _ := exact.Float64(); math.Nextafter(got, want) != want {
			t.Fatalf("%s(%v) = %v, want %v", name, x, got, want)
		} else if got != want {
			misses++
		}
	}
	for round := range rounds {
		share := random.Float64()
		if small := math.Ldexp(share, -random.IntN(20)); round%3 > 0 {
			share = []float64{small, 1 - small}[round%3-1]
		}
		angle, latitude := share*math.Pi, radians(share*maxLatitude)
		check("sin", angle, absSin(-angle), series(big.NewFloat(angle), 1))
		check("cos", latitude, cos(latitude), series(big.NewFloat(latitude), 0))
		arc := big.NewFloat(math.Asin(share)).SetPrec(200)
		for range 2 {
			excess := series(arc, 1)
			arc.Sub(arc, excess.Quo(excess.Sub(excess, big.NewFloat(share)), series(arc, 0)))
		}
		check("asin", share, asin(share), arc)
	}
	if misses > 2 {
		t.Errorf("%d of %d results are off by a bit", misses, 3*rounds)
	}
}

// awkwardPoint is as often as not on or near the date line, the top or bottom of the map, or both.
func awkwardPoint(random *rand.Rand) Point {
	angle := func(limit float64) float64 {
		gap := []float64{0, math.Ldexp(random.Float64(), -random.IntN(24)), random.Float64(), random.Float64()}[random.IntN(4)]
		return limit * (1 - gap) * float64(1-2*random.IntN(2))
	}
	return Point{angle(maxLongitude), angle(maxLatitude)}
}

func fill(t *testing.T, random *rand.Rand, members int) zset.Set {
	body := value.NewLoose(valuetest.NewEnv(t))
	t.Cleanup(func() { zset.Type{}.Free(body.Env(), body.Bytes()) })
	z := zset.Create(body)
	for i := range members {
		z.Update([]byte(strconv.Itoa(i)), awkwardPoint(random).Score(), 0, zset.Limits{Members: 128, MemberBytes: 64})
	}
	return z
}

func bruteForce(z *zset.Set, area *Area) (distances map[string]float64) {
	distances = map[string]float64{}
	for member, score := range z.All() {
		if distance, inside := area.measure(area.Centre.position(), PointOf(score)); inside {
			distances[string(member)] = distance
		}
	}
	return distances
}

func TestSearchMatchesBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	size := func() float64 { return math.Ldexp(random.Float64(), 27-random.IntN(1+random.IntN(30))) }
	for _, members := range []int{100, 2500} {
		z := fill(t, random, members)
		for round := range 1000 {
			q := Query{Area: Area{awkwardPoint(random), round%2 == 0, size(), size(), size(), 1}, Order: Order(round % 3)}
			if round%5 == 0 { // a member on the very rim
				rim, _ := z.Score([]byte(strconv.Itoa(random.IntN(members))))
				q.Radius = Distance(q.Centre, PointOf(rim))
			}
			want := bruteForce(&z, &q.Area)
			hits, _ := Search(&z, &q, nil, func(int) error { return nil })
			for _, hit := range hits {
				member, _ := z.At(hit.Place, new(packed.Buffer))
				if distance, ok := want[string(member)]; !ok || distance != hit.Distance {
					t.Fatalf("%+v finds %s at %v, wrongly or twice", q, member, PointOf(hit.Score))
				}
				delete(want, string(member))
			}
			if len(want) > 0 {
				t.Fatalf("%+v misses %d members", q, len(want))
			}
			checkOrderAndLimit(t, &z, q, hits, 1+random.IntN(20))
		}
	}
}

func checkOrderAndLimit(t *testing.T, z *zset.Set, q Query, all []Hit, limit int) {
	sign := [...]int{NearestFirst: 1, FarthestFirst: -1}[q.Order]
	if !slices.IsSortedFunc(all, func(a, b Hit) int { return sign * cmp.Compare(a.Distance, b.Distance) }) {
		t.Fatalf("%+v is out of order", q)
	}
	q.Limit = limit
	if some, _ := Search(z, &q, nil, func(int) error { return nil }); !slices.Equal(some, all[:min(len(all), limit)]) {
		t.Fatalf("%+v does not give the first hits", q)
	}
}

func TestSearchStopsWhenItsWorkIsRefused(t *testing.T) {
	z, calls, refusal := fill(t, rand.New(rand.NewPCG(5, 6)), 2000), 0, errors.New("too much")
	_, err := Search(&z, &Query{Area: Area{Radius: math.Inf(1), Unit: 1}}, nil, func(int) error { calls++; return refusal })
	if !errors.Is(err, refusal) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

// FuzzAreas checks that no area takes many cells, and that any score is a point that can be measured.
func FuzzAreas(f *testing.F) {
	f.Add(180.0, maxLatitude, 0.0, math.Inf(1), -1.0, true)
	f.Add(-179.9, -80.0, 5e-324, 1e308, 1e19, false)
	f.Add(0.0, 66.0, 3e6, 3e6, math.Inf(-1), true)
	f.Fuzz(func(t *testing.T, longitude, latitude, width, height, score float64, isBox bool) {
		a := Area{Point{longitude, latitude}, isBox, width, width, height, 1}
		if !a.Centre.Valid() || !(width >= 0 && height >= 0) || math.IsNaN(score) {
			return
		}
		b := a.bounds()
		if cells := a.appendCells(nil, &b, a.cellShift()); len(cells) > 64 {
			t.Errorf("%+v takes %d cells", a, len(cells))
		}
		if p := PointOf(score); !p.Valid() || !(Distance(a.Centre, p) <= 3.1416*earthRadius) {
			t.Errorf("score %v is %v", score, p)
		}
	})
}
