// Package zsetcmd has the commands on sorted sets, and on the places that are kept in them.
package zsetcmd
