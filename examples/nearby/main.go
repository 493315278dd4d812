// Nearby finds the shops within two kilometres, the nearest first.
package main

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/examples/internal/demo"
)

func main() { demo.Run(run) }

const shops = "example:shops"

func run(ctx context.Context, rdb *redis.Client) error {
	if err := rdb.GeoAdd(ctx, shops,
		&redis.GeoLocation{Name: "Soho", Longitude: -0.1337, Latitude: 51.5136},
		&redis.GeoLocation{Name: "Covent Garden", Longitude: -0.1240, Latitude: 51.5117},
		&redis.GeoLocation{Name: "Greenwich", Longitude: -0.0090, Latitude: 51.4816},
	).Err(); err != nil {
		return err
	}
	found, err := rdb.GeoSearchLocation(ctx, shops, &redis.GeoSearchLocationQuery{
		GeoSearchQuery: redis.GeoSearchQuery{Longitude: -0.1281, Latitude: 51.5080, Radius: 2, RadiusUnit: "km", Sort: "ASC"},
		WithDist:       true,
	}).Result()
	if err != nil {
		return err
	}
	for _, shop := range found {
		fmt.Printf("%s: %.1f km\n", shop.Name, shop.Dist)
	}
	return nil
}

// Output:
// Covent Garden: 0.5 km
// Soho: 0.7 km
