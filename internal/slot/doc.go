// Package slot is Redis Cluster's division of keys: which of 16,384 slots a key is in, sets of slots, and the layout
// that tells a client who serves each.
package slot
