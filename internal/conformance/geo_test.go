package conformance

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

var geoSearches = flag.Int("geo-searches", 600, "how many searches each test of places makes")

func decimal(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

// A region is the places within some degrees of a centre, going round the date line.
type region struct{ longitude, latitude, degrees float64 }

func (r region) place(random *rand.Rand) (longitude, latitude string) {
	for {
		east, north := r.degrees*(2*random.Float64()-1), r.degrees*(2*random.Float64()-1)
		if math.Abs(r.latitude+north) < 85.05 {
			return decimal(math.Remainder(r.longitude+east, 360)), decimal(r.latitude + north)
		}
	}
}

func (r region) fill(w twin, random *rand.Rand, members int) {
	add := words{"GEOADD", "g"}
	for i := range members {
		longitude, latitude := r.place(random)
		add = append(add, longitude, latitude, "m"+strconv.Itoa(i))
	}
	w.do("DEL", "g")
	w.do(add...)
}

func (r region) area(random *rand.Rand) words {
	length := func() string { return decimal(r.degrees * 111 * math.Ldexp(random.Float64(), -random.IntN(4))) }
	longitude, latitude := r.place(random)
	if random.IntN(2) == 0 {
		return words{"FROMLONLAT", longitude, latitude, "BYBOX", length(), length(), "km"}
	}
	return words{"FROMLONLAT", longitude, latitude, "BYRADIUS", length(), "km"}
}

func TestSearchesEqualRedis(t *testing.T) {
	w, random := newTwin(t), rand.New(rand.NewPCG(*firstSeed, 0))
	options := []words{{}, {"WITHDIST", "WITHHASH", "WITHCOORD"}, {"ASC", "WITHDIST"}, {"DESC", "COUNT", "5"}, {"COUNT", "7", "ANY"}}
	regions := []region{{2, 48, 0.01}, {-70, -33, 1}, {0, 0, 20}, {180, 20, 3}, {20, 68, 4}, {-100, -80, 0.5}}
	for _, r := range regions {
		r.fill(w, random, 1000)
		for i := range *geoSearches / len(regions) {
			w.do(slices.Concat(words{"GEOSEARCH", "g"}, r.area(random), options[i%len(options)])...)
			w.do("GEODIST", "g", "m"+strconv.Itoa(random.IntN(1000)), "m0", "ft")
		}
	}
	// This many leave the loop.
	regions[1].fill(w, random, 20_000)
	w.do("GEORADIUSBYMEMBER", "g", "m0", "300", "km", "WITHDIST")
	w.do("GEORADIUSBYMEMBER", "g", "m0", "300", "km", "COUNT", "300")
	w.do("GEORADIUSBYMEMBER", "g", "m0", "100", "km", "STORE", "g")
	w.do("ZRANGE", "g", "0", "-1", "WITHSCORES")
}

// Near the poles Redis misses some members of a large area. Those that it finds come in its order.
func TestPolarSearchesFindWhatRedisDoes(t *testing.T) {
	w, random, short := newTwin(t), rand.New(rand.NewPCG(*firstSeed, 1)), 0
	regions := []region{{180, 84, 10}, {0, -80, 40}, {0, 0, 180}}
	for _, r := range regions {
		r.fill(w, random, 500)
		for range *geoSearches / len(regions) {
			search := append(words{"GEOSEARCH", "g"}, r.area(random)...)
			want, all := w.redis.Do(search...).Strings(), w.subject.Do(search...).Strings()
			if len(all) > len(want) {
				short++
			}
			if got := slices.DeleteFunc(all, func(member string) bool { return !slices.Contains(want, member) }); !slices.Equal(got, want) {
				t.Fatalf("%v\n  Redis:  %v\n  Sorrel: %v", search, want, got)
			}
		}
	}
	t.Logf("Redis missed members in %d of %d searches", short, *geoSearches)
}

// Redis's C library now and then rounds a sine the wrong way, which shows in the last digits of a stored distance.
func TestStoredDistancesNearlyAllEqualRedis(t *testing.T) {
	const members = 2000
	w, random := newTwin(t), rand.New(rand.NewPCG(*firstSeed, 2))
	for _, r := range []region{{2, 48, 0.1}, {-70, -33, 5}, {0, 0, 180}} {
		r.fill(w, random, members)
		longitude, latitude := r.place(random)
		w.do("GEORADIUS", "g", longitude, latitude, "inf", "m", "STOREDIST", "d")
		read := func(c *testkit.Client) []string { return c.Do("ZRANGE", "d", "0", "-1", "WITHSCORES").Strings() }
		want, got, unequal := read(w.redis), read(w.subject), 0
		for i := range want {
			if want[i] == got[i] {
				continue
			}
			unequal++
			a, _ := strconv.ParseFloat(want[i], 64)
			if b, err := strconv.ParseFloat(got[i], 64); err != nil || math.Abs(a-b) > a*1e-13 {
				t.Fatalf("in %v Redis has %s where Sorrel has %s", r, want[i], got[i])
			}
		}
		if t.Logf("in %v, %d of %d distances differ", r, unequal, members); unequal > members/100 {
			t.Fail()
		}
	}
}
