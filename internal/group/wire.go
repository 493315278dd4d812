package group

import (
	"bufio"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"
)

const (
	wireMagic  = "SORRELG1"
	nonceBytes = 32
	// maxHelloBytes bounds the first packet, which is read before the other end has shown that it has the secret.
	maxHelloBytes  = 4 << 10
	maxPacketBytes = 32 << 20
	// packetsPerKey keeps each key far within what AES-GCM allows for packets of a megabyte.
	packetsPerKey = 1 << 16

	lengthBytes, tagBytes = 4, 16
	wireBufferBytes       = 64 << 10
)

var (
	errNotANode    = errors.New("the other end is not a group's port, or only one end has group-tls")
	errWrongSecret = errors.New("the other end has another group-secret, or its packets were altered")
)

// wire carries packets over a connection. Each end sends a fresh nonce, and the keys come from both nonces and the
// secret. So the secret never travels, and no packet is good on another connection, in the other direction, or twice.
type wire struct {
	conn          net.Conn
	reader        *bufio.Reader
	sending, from keys
	out, in       []byte
	// patience bounds each read and write.
	patience time.Duration
}

// keys seals or opens the packets of one direction.
type keys struct {
	secret []byte
	aead   cipher.AEAD
	count  uint64
	nonce  [12]byte
}

// next readies the key and the nonce of the next packet.
func (k *keys) next() {
	if k.count%packetsPerKey == 0 {
		// None of these fails, given the sizes.
		key, _ := hkdf.Expand(sha256.New, k.secret, fmt.Sprint(k.count), 32)
		block, _ := aes.NewCipher(key)
		k.aead, _ = cipher.NewGCM(block)
	}
	binary.LittleEndian.PutUint64(k.nonce[:], k.count)
	k.count++
}

// shakeHands proves nothing yet: the first packet that opens does.
func shakeHands(conn net.Conn, secret string, dialled bool, patience time.Duration) (*wire, error) {
	w := &wire{conn: conn, reader: bufio.NewReaderSize(conn, wireBufferBytes), patience: patience}
	ours, theirs := make([]byte, len(wireMagic)+nonceBytes), make([]byte, len(wireMagic)+nonceBytes)
	rand.Read(ours[copy(ours, wireMagic):])
	if err := conn.SetDeadline(time.Now().Add(patience)); err != nil {
		return nil, err
	}
	if _, err := conn.Write(ours); err != nil {
		return nil, err
	}
	if magic, err := w.reader.Peek(len(wireMagic)); len(magic) > 0 && string(magic) != wireMagic || dialled && errors.Is(err, io.EOF) {
		return nil, errNotANode
	}
	if _, err := io.ReadFull(w.reader, theirs); err != nil {
		return nil, err
	}
	salt := slices.Concat(theirs, ours)
	if dialled {
		salt = slices.Concat(ours, theirs)
	}
	if secure, ok := conn.(*tls.Conn); ok {
		state := secure.ConnectionState()
		binding, err := state.ExportKeyingMaterial("EXPORTER-sorrel-group", nil, nonceBytes)
		if err != nil {
			return nil, err
		}
		salt = append(salt, binding...)
	}
	both, err := hkdf.Key(sha256.New, []byte(secret), salt, wireMagic, 64)
	if err != nil {
		return nil, err
	}
	if w.sending.secret, w.from.secret = both[32:], both[:32]; dialled {
		w.sending.secret, w.from.secret = both[:32], both[32:]
	}
	return w, nil
}

// queue adds a packet of some size, which fill writes, to those that wait for flush.
func (w *wire) queue(size int, fill func([]byte)) {
	w.out = binary.LittleEndian.AppendUint32(slices.Grow(w.out, lengthBytes+size+tagBytes), uint32(size))
	body := w.out[len(w.out):][:size]
	fill(body)
	w.sending.next()
	w.sending.aead.Seal(body[:0], w.sending.nonce[:], body, nil)
	w.out = w.out[:len(w.out)+size+tagBytes]
}

func (w *wire) flush() error {
	if err := w.conn.SetWriteDeadline(time.Now().Add(w.patience)); err != nil {
		return err
	}
	_, err := w.conn.Write(w.out)
	w.out = w.out[:0]
	return err
}

func (w *wire) send(packet []byte) error {
	w.queue(len(packet), func(body []byte) { copy(body, packet) })
	return w.flush()
}

// receive returns the next packet, which is valid until the next call.
func (w *wire) receive() ([]byte, error) {
	if err := w.conn.SetReadDeadline(time.Now().Add(w.patience)); err != nil {
		return nil, err
	}
	length, err := w.reader.Peek(lengthBytes)
	if err != nil {
		return nil, err
	}
	size := binary.LittleEndian.Uint32(length)
	if size > maxPacketBytes || size > maxHelloBytes && w.from.count == 0 {
		return nil, errWrongSecret
	}
	total := lengthBytes + int(size) + tagBytes
	w.in = slices.Grow(w.in[:0], total)[:total]
	if _, err := io.ReadFull(w.reader, w.in); err != nil {
		return nil, err
	}
	w.from.next()
	sealed := w.in[lengthBytes:]
	packet, err := w.from.aead.Open(sealed[:0], w.from.nonce[:], sealed, nil)
	if err != nil {
		return nil, errWrongSecret
	}
	return packet, nil
}

func (w *wire) receiveJSON(into any) error {
	packet, err := w.receive()
	if err != nil {
		return err
	}
	return json.Unmarshal(packet, into)
}
