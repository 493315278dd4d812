// Tags finds articles by their tags, and the friends that two people share. Both are intersections of sets.
package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/examples/internal/demo"
)

func main() { demo.Run(run) }

func run(ctx context.Context, rdb *redis.Client) error {
	var articles, common, suggested *redis.StringSliceCmd
	if _, err := rdb.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.SAdd(ctx, "example:tag:go", "generics", "embedding", "profiling")
		pipe.SAdd(ctx, "example:tag:databases", "embedding", "journals", "profiling")
		articles = pipe.SInter(ctx, "example:tag:go", "example:tag:databases")

		pipe.SAdd(ctx, "example:friends:ada", "charles", "mary")
		pipe.SAdd(ctx, "example:friends:alan", "charles", "joan")
		common = pipe.SInter(ctx, "example:friends:ada", "example:friends:alan")
		suggested = pipe.SDiff(ctx, "example:friends:alan", "example:friends:ada")
		return nil
	}); err != nil {
		return err
	}
	slices.Sort(articles.Val()) // a set has no order
	fmt.Println("on Go and databases:", articles.Val())
	fmt.Println("ada and alan both know:", common.Val())
	fmt.Println("ada might like to meet:", suggested.Val())
	return nil
}

// Output:
// on Go and databases: [embedding profiling]
// ada and alan both know: [charles]
// ada might like to meet: [joan]
