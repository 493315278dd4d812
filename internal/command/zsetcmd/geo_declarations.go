package zsetcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
)

func geoCommands() []handler.Command {
	const searchCost = "O(N + log M) for N members in and around the area, of M in the set, and O(N log N) to sort them"
	source := spec.Key(1, spec.RO|spec.Access)
	return []handler.Command{
		{Run: geoadd, Element: -1, Spec: spec.Spec{Name: "geoadd", Arity: -5, Flags: spec.Write | spec.DenyOOM, Group: spec.Geo, Since: "3.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key [condition=(NX | XX)@6.2] [change=CH@6.2] data=(longitude:double latitude:double member)...",
			Summary: "Give members of a sorted set the scores of some places.", Complexity: "O(log N) for each member"}},
		{Run: geodist, Element: 2, Spec: spec.Spec{Name: "geodist", Arity: -4, Flags: spec.ReadOnly, Group: spec.Geo, Since: "3.2.0",
			Keys:    []spec.KeySpec{source},
			Syntax:  "key member1 member2 [unit=(M | KM | FT | MI)]",
			Summary: "Get the distance between two members.", Complexity: "O(1)"}},
		{Run: geohash, Element: 2, Spec: spec.Spec{Name: "geohash", Arity: -2, Flags: spec.ReadOnly, Group: spec.Geo, Since: "3.2.0",
			Keys:    []spec.KeySpec{source},
			Syntax:  "key [member...]",
			Summary: "Get the standard geohashes of some members.", Complexity: "O(N) in the members that are asked for"}},
		{Run: geopos, Element: 2, Spec: spec.Spec{Name: "geopos", Arity: -2, Flags: spec.ReadOnly, Group: spec.Geo, Since: "3.2.0",
			Keys:    []spec.KeySpec{source},
			Syntax:  "key [member...]",
			Summary: "Get the longitudes and latitudes of some members.", Complexity: "O(N) in the members that are asked for"}},
		{Run: (aroundPoint | storeOptions).search, Spec: spec.Spec{Name: "georadius", Arity: -6, Flags: spec.Write | spec.DenyOOM, Group: spec.Geo, Since: "3.2.0",
			DeprecatedSince: "6.2.0", ReplacedBy: "GEOSEARCH GEOSEARCHSTORE BYRADIUS",
			Keys:    []spec.KeySpec{source, geoDestination("STORE", 6), geoDestination("STOREDIST", 6)},
			Syntax:  "key longitude:double latitude:double radius:double unit=(M | KM | FT | MI) [WITHCOORD] [WITHDIST] [WITHHASH] [count-block=(COUNT count:int [ANY@6.2])] [order=(ASC | DESC)] [store=(STORE storekey<key>:key | STOREDIST storedistkey<key>:key)]",
			Summary: "Get or store the members within a distance of a place.", Complexity: searchCost}},
		{Run: aroundPoint.search, Spec: spec.Spec{Name: "georadius_ro", Arity: -6, Flags: spec.ReadOnly, Group: spec.Geo, Since: "3.2.10",
			DeprecatedSince: "6.2.0", ReplacedBy: "GEOSEARCH BYRADIUS",
			Keys:    []spec.KeySpec{source},
			Syntax:  "key longitude:double latitude:double radius:double unit=(M | KM | FT | MI) [WITHCOORD] [WITHDIST] [WITHHASH] [count-block=(COUNT count:int [ANY@6.2])] [order=(ASC | DESC)]",
			Summary: "Get the members within a distance of a place.", Complexity: searchCost}},
		{Run: (aroundMember | storeOptions).search, Spec: spec.Spec{Name: "georadiusbymember", Arity: -5, Flags: spec.Write | spec.DenyOOM, Group: spec.Geo, Since: "3.2.0",
			DeprecatedSince: "6.2.0", ReplacedBy: "GEOSEARCH GEOSEARCHSTORE BYRADIUS FROMMEMBER",
			Keys:    []spec.KeySpec{source, geoDestination("STORE", 5), geoDestination("STOREDIST", 5)},
			Syntax:  "key member radius:double unit=(M | KM | FT | MI) [WITHCOORD] [WITHDIST] [WITHHASH] [count-block=(COUNT count:int [ANY])] [order=(ASC | DESC)] [store=(STORE storekey<key>:key | STOREDIST storedistkey<key>:key)]",
			Summary: "Get or store the members within a distance of another.", Complexity: searchCost}},
		{Run: aroundMember.search, Spec: spec.Spec{Name: "georadiusbymember_ro", Arity: -5, Flags: spec.ReadOnly, Group: spec.Geo, Since: "3.2.10",
			DeprecatedSince: "6.2.0", ReplacedBy: "GEOSEARCH BYRADIUS FROMMEMBER",
			Keys:    []spec.KeySpec{source},
			Syntax:  "key member radius:double unit=(M | KM | FT | MI) [WITHCOORD] [WITHDIST] [WITHHASH] [count-block=(COUNT count:int [ANY])] [order=(ASC | DESC)]",
			Summary: "Get the members within a distance of another.", Complexity: searchCost}},
		{Run: areaOptions.search, Spec: spec.Spec{Name: "geosearch", Arity: -7, Flags: spec.ReadOnly, Group: spec.Geo, Since: "6.2.0",
			Keys:    []spec.KeySpec{source},
			Syntax:  "key from=(FROMMEMBER member | FROMLONLAT fromlonlat=(longitude:double latitude:double)) by=(circle=(BYRADIUS radius:double unit=(M | KM | FT | MI)) | box=(BYBOX width:double height:double unit=(M | KM | FT | MI))) [order=(ASC | DESC)] [count-block=(COUNT count:int [ANY])] [WITHCOORD] [WITHDIST] [WITHHASH]",
			Summary: "Get the members in a circle or a box.", Complexity: searchCost}},
		{Run: (areaOptions | destinationFirst).search, Spec: spec.Spec{Name: "geosearchstore", Arity: -8, Flags: spec.Write | spec.DenyOOM, Group: spec.Geo, Since: "6.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.OW|spec.Update), spec.Key(2, spec.RO|spec.Access)},
			Syntax:  "destination:key source:key from=(FROMMEMBER member | FROMLONLAT fromlonlat=(longitude:double latitude:double)) by=(circle=(BYRADIUS radius:double unit=(M | KM | FT | MI)) | box=(BYBOX width:double height:double unit=(M | KM | FT | MI))) [order=(ASC | DESC)] [count-block=(COUNT count:int [ANY])] [STOREDIST]",
			Summary: "Store the members in a circle or a box, with their places or their distances.", Complexity: searchCost}},
	}
}

// geoDestination describes the key after STORE or STOREDIST. If the option is repeated, it is the last one's key
// that is written, so that is the one to lock and to check.
func geoDestination(option string, from int) spec.KeySpec {
	return spec.KeyAfter(option, from, spec.OW|spec.Update).LocatedBy(func(args [][]byte) (first, last int) {
		for i := from; i+1 < len(args); i++ {
			if spec.IsWord(args[i], option) {
				first = i + 1
			}
			if handler.Is(args[i], "store") || handler.Is(args[i], "storedist") {
				i++
			}
		}
		return first, first
	})
}
