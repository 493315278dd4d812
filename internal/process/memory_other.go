//go:build !linux

package process

import "github.com/pbnjay/memory"

// MemoryLimit returns how many bytes the process may hold, or 0 if the system does not tell.
func MemoryLimit() int64 { return int64(memory.TotalMemory()) }
