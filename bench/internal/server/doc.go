// Package server runs a Redis-compatible server as a child process, pinned to
// one core, and reads its use of CPU and memory from the kernel.
package server
