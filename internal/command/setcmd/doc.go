// Package setcmd has the commands on sets.
package setcmd
