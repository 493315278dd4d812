// Package template renders a line such as "HSET h:{key} {elem} {data:10}" into
// encoded requests. Words are separated by spaces and commands by semicolons.
//
// Each request is about one element of one key in a [Space]:
//
//	{key}       the key's name: 10 random-looking characters
//	{rand}      the name of a key drawn afresh at each occurrence
//	{zipf}      the same, drawn by Zipf's law
//	{tag}       itself, as a hash tag
//	{elem}      the element's name: 10 characters, unique across keys
//	{other}     the name of an element of the same key, drawn afresh
//	{half}      {elem} for every second element, a name outside the space otherwise
//	{id}        a 31-bit integer, unique to the element
//	{n} {n+9}   the element's number within its key, plus an offset
//	{size}      the number of elements in a key
//	{seq}       in a [Source], the number of requests before this one
//	{visit}     the same, counting only those about this key
//	{hex:6162}  the bytes with these codes
//	{data:N}    N random bytes
//	{digits:N}  a random number of N digits
//	{below:N}   a random number from 0 to N-1
//	{pad:N}     N fixed bytes
//
// Rendering is deterministic, so every server receives the same bytes.
package template
