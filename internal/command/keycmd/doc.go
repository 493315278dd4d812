// Package keycmd has the commands on keys of any type: their names, expiry and payloads.
package keycmd
