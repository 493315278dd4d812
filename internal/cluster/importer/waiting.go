package importer

import (
	"cmp"
	"context"
	"sync"
	"time"
)

// outlast returns a context that ends some time after another.
func outlast(ctx context.Context, by time.Duration) (context.Context, func()) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}

// together runs work for each item at once, and returns the first item's error that there is.
func together[T any](items []T, work func(i int, item T) error) error {
	failures := make([]error, len(items))
	var running sync.WaitGroup
	for i, item := range items {
		running.Go(func() { failures[i] = work(i, item) })
	}
	running.Wait()
	return cmp.Or(failures...)
}
