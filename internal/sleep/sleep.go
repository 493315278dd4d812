// Package sleep waits for some time, unless a context ends first.
package sleep

import (
	"context"
	"time"
)

// For reports false if the context has ended first.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
