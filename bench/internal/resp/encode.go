package resp

import "strconv"

// AppendArray appends the header of a command of n words.
func AppendArray(dst []byte, n int) []byte {
	return appendHeader(dst, '*', n)
}

// AppendBulk appends one word of a command.
func AppendBulk(dst, word []byte) []byte {
	dst = appendHeader(dst, '$', len(word))
	return append(append(dst, word...), '\r', '\n')
}

// AppendCommand appends a whole command.
func AppendCommand(dst []byte, words ...string) []byte {
	dst = AppendArray(dst, len(words))
	for _, word := range words {
		dst = AppendBulk(dst, []byte(word))
	}
	return dst
}

func appendHeader(dst []byte, kind byte, n int) []byte {
	dst = strconv.AppendInt(append(dst, kind), int64(n), 10)
	return append(dst, '\r', '\n')
}
