package conformance

// luaGrammar gives the alternatives for each <symbol>, separated by " | ". The
// first is the way out when the text has grown deep enough. A space may become
// a line break, so a string spells one \32.
//
// Nothing here lets an address show: only scalars are keys or are printed.
var luaGrammar = map[string]string{
	"int": `1 | 0 | 2 | 3 | 4 | 5 | 7 | 10 | -1 | -2 | -3 | 16 | 33 | 100`,
	"numeral": `1 | <int> | <int> | 0.5 | -0.5 | 1.5 | 2.5 | 0.1 | 0.2 | 3.14159 | .25 | 5. | 1e3 | 1E-3 | 1e14 | 1e15 | 1e+21 | 1e100 | 1e308 |
		5e-324 | 1e-5 | 0.0001 | 0x10 | 0xfF | 0XA | 010 | 255 | 1000 | 65536 | 2147483647 | 2147483648 | 4294967296 | 99999999999999 |
		123456789012345 | 9007199254740993 | 9223372036854775808 | 18446744073709551616 | 1700000000123 | 1700000000123456 | 1e999 | -0`,
	"numeric": `"10" | "0x1F" | "1e2" | "\0325\32" | "-3" | "+4" | "1.5" | ".5" | "5." | "010" | "1e" | "0x" | "" | "1\0322" | "inf" | "-Infinity" |
		"nan" | "-nan" | "0x1p4" | "0x.8" | "1_0" | "1e400" | "\t7\n" | "1\0002" | "--1" | "-0" | "0b1" | "12345678901234567890" | "1e+" | "z" | "-ff"`,
	"word": `"a" | "b" | "" | "abc" | "Hello,\32World" | "key:1:name" | "a.b.c" | "x=1,y=22" | "(a(b)c)" | "\32\32pad\32" | "aaa" | "a\0b" |
		"\255\128" | 'it\'s\32"q"' | "line\nbreak\r" | "100%" | [[long]] | [==[a]]b]==] | "\65\066\q\\" | "THE\32(quick)\32fox_9" | <numeric>`,
	"name": `x | y | z | id | name | n | ok | value | count | goto | a_rather_long_field_name_of_more_than_thirty_two_bytes`,
	"key":  `1 | <int> | <int> | i | j | i + <int> | <word> | "<name>" | <numeral> | true | false | #t + 1 | #t`,

	"num": `<numeral> | <numeral> | i | j | <num> <arithmetic> <num> | <num> <arithmetic> <num> | ( <num> <arithmetic> <num> ) | - <num> |
		#<word> | #t | # <table> | <numeric> <arithmetic> <num> | math.<rounding>( <num> ) | math.<ofTwo>( <num> , <num> ) | math.huge | math.pi | ( 0/0 ) |
		( <bool> and <num> or <num> ) | ( <zero> <operator> <zero> )`,
	"zero":       `( i * 0 ) | ( i * - 0 ) | ( - i * 0 ) | 0 | -0 | "-0"`,
	"arithmetic": `+ | - | * | / | % | ^`,
	"operator":   `+ | - | * | / | % | ^`,
	"rounding":   `floor | ceil | abs | sqrt | deg | rad`,
	"ofTwo":      `min | max | fmod | mod | pow | ldexp`,
	"analytic":   `exp | log | log10 | sin | cos | tan | asin | acos | atan | sinh | cosh | tanh`,
	"moderate":   `<int> | <int> / 7 | <int> * 0.37 + <int> | 10 ^ <int> % 1e9 | <int> / 1000 | math.pi / <int> | 1000 | math.huge | 0/0`,
	"index":      `<int> | <int> | <int> | nil | 1.9 | "2" | 1e10 | -1e10 | 2^63`,

	"str": `<word> | <word> | <text> .. <text> | <text> .. <text> .. <text> | tostring( <num> ) | type( <any> ) | string.<recase>( <text> ) |
		( <str> ):sub( <index> , <index> ) | string.rep( <word> , <int> ) | string.format( "%d:%s" , <num> , <text> ) | string.format( "<conversion>" , <text> ) |
		string.format( "<conversion>/%%<conversion>" , <num> , <num> ) | table.concat( { <text> , <text> , <text> } , <word> ) | ( string.gsub( <str> , <pattern> , <replacement> ) )`,
	"text":       `<word> | <str> | ( <num> ) | ( <numeral> )`,
	"recase":     `upper | lower | reverse`,
	"conversion": `%s | %d | %<verb> | %<flag><width><precision><verb> | %<flag><flag><width><precision><verb> | %.17g | %.0f | %5.2f | %<oddity>`,
	"verb":       `d | i | u | c | o | x | X | e | E | f | g | G | s | q`,
	"flag":       `<none> | - | + | \032 | # | 0`,
	"width":      `<none> | 1 | 6 | 12 | 25`,
	"precision":  `<none> | <none> | . | .0 | .1 | .3 | .14 | .20`,
	"oddity":     `y | ld | 100d | .100f | ------d | *d | a | F`,
	"none":       ``,

	"pattern": `"a" | "<items>" | "<items>" | "^<items>" | "<items>$" | "(<items>)<items>" | "(<items>)(<items>)" | <word>`,
	"items":   `<item> | <item><repeat> | <item><repeat><items> | (<item><repeat>)<items>`,
	"item": `a | . | b | %a | %d | %s | %w | %l | %u | %p | %x | %c | %z | %A | %D | %S | %W | %. | %% | : | , | [a-c] | [^a] | [%d%s] | []] | [^%]] | [a-] |
		[%a_] | () | %b() | %f[%w] | %f[%W] | %1 | <malformed>`,
	"malformed":   `[ | [a | ( | ) | %b | %f | %2 | %0 | ^ | $ | \000 | [z-a] | %`,
	"repeat":      `* | + | - | ?`,
	"replacement": `"-" | "" | "%0%0" | "<%1>" | "%2%1" | "%%" | "%" | "%x" | 7 | { a = 1 , b = false , abc = "!" , [1] = {} } | string.upper | f | function( s ) return <any> end | nil`,

	"bool":       `true | false | <num> <comparison> <num> | <str> <comparison> <str> | <any> == <any> | <any> ~= <any> | not <any> | i <comparison> j | ( <bool> <logic> <bool> )`,
	"comparison": `< | <= | > | >= | == | ~=`,
	"logic":      `and | or`,

	"table":   `{} | { <entries> } | { <entries> } | { <entries> , <many> } | { <entries> ; <entries> , <entries> , }`,
	"entries": `<simple> | <entry> , <entries> | <entry> , <entry> , <entries> | <simple> , <simple> , <simple> , <entries>`,
	"entry":   `<simple> | <any> | nil | <name> = <simple> | <name> = <any> | [ <key> ] = <simple>`,
	"simple":  `<int> | <word> | a | b | i | nil | true | false`,
	"object":  `o | p | setmetatable( {} , { <handler> , <handler> } )`,
	"handler": `__index = t | __index = f | __index = o | __newindex = u | __newindex = f | __call = f | __<event> = f | __<event> = g | __metatable = <simple> | __<event> = <simple>`,
	"event":   `add | sub | mul | div | mod | pow | unm | concat | eq | lt | le | len | call`,

	"any": `<simple> | <simple> | <num> | <str> | <bool> | <table> | a | b | c | t[ <key> ] | t.<name> | ( <any> <logic> <any> ) | <any> <logic> <any> |
		<simple> <logic> <any> <logic> <simple> | <many> | ( <many> ) | <object> | <risky>`,
	"risky": `a + b | <operand> <operator> <operand> | <operand> .. <operand> .. <operand> | <operand> <comparison> <operand> | - <operand> | # <operand> |
		<prefix>.<name> | <prefix>[ <key> ] | <prefix>( <simple> ) | <prefix>:<name>( <simple> ) | <prefix>:len() | undefined | string.<name>() | i <operator> bump() | t[ bump() ]`,
	"operand": `a | <prefix> | <prefix> | ( <simple> ) | <object> | {}`,
	"prefix":  `a | b | c | t | o | p | t.<name> | t[ <key> ] | ( <any> ) | f()`,

	"many": `f( <simple> ) | f( <any> , <any> ) | g() | ... | unpack( <table> ) | unpack( t , <int> , <int> ) | select( <int> , <simple> , <simple> , <many> ) |
		select( "#" , <many> ) | <library> | <library> | pcall( function( ... ) <block> end , <simple> ) | xpcall( function( ... ) <block> end , f ) |
		( function( a , ... ) <block> end )( <any> , <many> ) | ( function( ... ) return arg.n , arg[ 1 ] end )( <many> )`,
	"library": `tonumber( <numeric> ) | tonumber( <any> ) | tonumber( <numeric> , <base> ) | string.find( <str> , <pattern> ) | string.find( <str> , <pattern> , <index> , <simple> ) |
		string.match( <str> , <pattern> ) | string.match( <word> , <pattern> , <index> ) | string.gsub( <str> , <pattern> , <replacement> ) |
		string.gsub( <word> , <pattern> , <replacement> , <int> ) | string.gmatch( <word> , <pattern> )() | string.byte( <word> , <index> , <index> ) |
		string.char( <int> , 200 + <int> ) | math.modf( <num> ) | math.frexp( <num> ) | string.format( "%.13g" , math.<analytic>( <moderate> ) ) |
		math.atan2( <moderate> , <moderate> ) | math.random( <int> ) | math.random( <int> , <int> ) | math.random() | next( <table> ) | next( t , <key> ) |
		rawget( t , <key> ) | rawequal( <any> , <any> ) | getmetatable( <object> ) | table.remove( t ) | table.remove( t , <int> ) | table.maxn( <table> ) |
		table.concat( t , <word> , <int> , <int> ) | table.concat( <table> ) | table.getn( t ) | table.foreach( t , log ) | table.foreachi( t , log ) | assert( <any> , <simple> ) |
		<function>( <arguments> ) | ( <word> ):<method>( <arguments> )`,
	"base": `16 | 2 | 8 | 10 | 36 | 1 | 37`,
	"function": `type | string.<method> | string.char | math.<rounding> | math.<ofTwo> | math.modf | math.random | table.concat | table.insert | table.remove | table.sort |
		table.setn | table.foreach | tonumber | unpack | select | next | pairs | ipairs | rawget | rawequal | setmetatable | getmetatable | assert | error | pcall | xpcall |
		loadstring | coroutine.create | coroutine.wrap | coroutine.resume | coroutine.status`,
	"method":    `len | sub | rep | byte | find | match | gsub | gmatch | format | upper`,
	"arguments": `<none> | <argument> | <argument> , <argument> | <argument> , <argument> , <argument>`,
	"argument":  `<int> | <word> | nil | true | {} | { 3 , 1 , 2 }`,

	"block":      `<statement> | <statement> <statements> | <statements> return <any> | <statements> return <any> , <many> | <statement> return <many>`,
	"statements": `<statement> | <statement> ; <statements> | <statement> <statement> <statements>`,
	"statement": `log( a , b ) | log( <any> ) | log( <any> , <many> ) | <target> = <any> | <target> = <any> | <target> , <target> = <any> , <any> | a , b = b , a |
		<target> , <target> , <target> = <many> | a = <any> , <any> | i , t[ i ] = <int> , <simple> | t[ j ] , j = <simple> , <int> | i = <int> | j = j + 1 | t[ i ] = bump() |
		local a | local b = <any> | <helper> | local a , c = <many> | local c , b , a = <any> , <any> | do <block> end | if <any> then <block> end |
		if <bool> then <block> elseif <any> then <block> else <block> end | <loop> | <loop> | <change> | <change> | <closure> | <coroutine> | <failure>`,
	"outermost": `<helper> <helper> <helper> log( pcall( function( ... ) <block> end ) ) <helper> log( pcall( g , <simple> ) ) log( f == g )`,
	"helper": `local function g( x ) return x end | local function f( ... ) return g( ... ) , 1 end | local g = f | local g = <known> | local f = <known> |
		g = <known> | f , g = g , f | local function g( x ) f = tostring return x end | local g = function( n ) return n == nil or g end |
		local function g( n ) if n ~= 0 then return g( 0 ) end end | local t = math | local u = KEYS | keep( function() return type( g ) , g == f end )`,
	"known":  `tostring | tonumber | type | math.floor | math.max | string.format | g`,
	"target": `a | b | c | a | t[ <key> ] | t[ <key> ] | t.<name> | u.<name> | o.<name> | <prefix>.<name>`,
	"loop": `for i = 1 , 2 do <body> end | for j = <int> % 4 , <int> % 4 , <step> do <body> end | for i = <bound> , 0 , -50 do <body> end |
		for k , a in pairs( <table> ) do log( k ) <body> end | for i , b in ipairs( <table> ) do <body> end | for k , c in next , { <entries> } do log( k , c ) end |
		for a , b in string.gmatch( <word> , <pattern> ) do log( a , b ) end | for a in function( s , n ) if n == nil then return <simple> end end do <body> end |
		do local n = 0 while n < 2 do n = n + 1 <body> end end | while true do <statement> break end | while <falsy> do <statement> end |
		do local n = 0 repeat n = n + 1 local a = n <statements> until n > 1 or a == <simple> end | repeat <body> until true`,
	"bound": `<int> | "60" | "x" | nil | {}`,
	"step":  `1 | -1 | 2 | 0.75 | "1"`,
	"falsy": `false | nil | not 1 | false and a | nil or false`,
	"body":  `<statement> | <statements> | <closure> | if <bool> then break end <statements> | <statement> do local c = i keep( function() return c , i end ) if <bool> then break end end | break`,
	"change": `t[ #t + 1 ] = <simple> | t[ <key> ] = nil | table.insert( t , <any> ) | table.insert( t , <int> , <simple> ) | table.remove( t , <int> ) | t = <table> |
		for i = <int> , <int> do t[ i ] = <simple> end | for i = 20 , 1 , -1 do t[ i * <int> ] = i end | for i = 1 , <int> do t[ "k" .. i ] = i end |
		for k in pairs( t ) do if <bool> then t[ k ] = nil end end | rawset( t , <key> , <simple> ) | log( #t , t ) | o = <object> | table.sort( t ) | <sort>`,
	"sort":  `do local s = {} for i = 1 , <int> do s[ i ] = { math.random( 4 ) , i } end table.sort( s , function( a , b ) return <order> end ) log( s ) end`,
	"order": `a[ 1 ] < b[ 1 ] | a[ 1 ] > b[ 1 ] | a[ 1 ] <= b[ 1 ] | true | a[ 2 ] % 3 < b[ 2 ] % 3`,
	"closure": `keep( function() return a , i end ) | keep( function() a = <simple> return b end ) | local function f( a , ... ) log( a ) return <simple> , ... end |
		local g = function() return g end | function t.<name>( b , ... ) <block> end | function u:m( a ) return self == u , a end log( u:m( <any> ) ) |
		log( ( function( a , b , ... ) local c = <simple> b = <any> return a , b , c end )( <simple> , <simple> ) )`,
	"coroutine": `log( coroutine.wrap( function( ... ) <steps> end )( <simple> ) ) |
		do local co = coroutine.create( function( a , ... ) <steps> end ) for n = 1 , 3 do log( coroutine.status( co ) , coroutine.resume( co , <many> ) ) end end`,
	"steps": `return coroutine.yield( <simple> ) | a , b = coroutine.yield() log( a , b ) <steps> | log( coroutine.yield( <many> ) ) <steps> | <statement> <steps> | <block> |
		log( pcall( coroutine.yield , 1 ) ) | log( coroutine.resume( coroutine.running() ) ) | for a in coroutine.yield do end`,
	"failure": `log( pcall( error , <simple> ) ) | error( <simple> ) | error( <word> , <int> ) | error( { err = <simple> } ) | error( { <entries> } ) | undefined = 1 | string.<name> = 1 |
		log( pcall( function() error( "up" , 2 ) end ) ) | t[ nil ] = 1 | t[ 0/0 ] = 1 | log( pcall( function( ... ) local c = <simple> keep( function() return c , a end ) <failure> end ) )`,

	// What is put into a program to break its syntax.
	"debris": `end | ( | ) | { | } | [ | ] | = | == | , | ; | . | .. | ... | : | :: | ~ | ! | @ | " | ' | [[ | [= | --[[ | 1e | 0x | 1..2 | 3a | "\300" | x | 5 | "s" |
		local | function | return | break | if | then | else | for | in | do | until | not | nil | goto`,
}
