// Package streamcmd has the commands on streams and their consumer groups.
package streamcmd
