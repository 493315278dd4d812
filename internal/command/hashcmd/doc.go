// Package hashcmd has the commands on hashes, and on the expiry of their fields.
package hashcmd
