// Package elements scans and samples hashes, sets and sorted sets, with one implementation for all three.
package elements
