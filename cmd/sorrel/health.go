package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
)

const healthTimeout = 3 * time.Second

// health asks the server that some arguments would start whether it is ready. It needs no password: a server that asks for
// one is answering.
func health(args []string, out io.Writer) (err error) {
	if len(args) == 2 && args[0] == "--pid" {
		if args, err = argumentsOf(args[1]); err != nil {
			return err
		}
	}
	store, err := loadSettings(args, nil)
	if err != nil {
		return err
	}
	cfg := store.Current()
	network, address := localAddress(cfg)
	conn, err := net.DialTimeout(network, address, healthTimeout)
	if err != nil {
		return err
	}
	defer conn.Close()
	// A handshake could need a client's certificate, so a port with TLS has only to accept.
	if network == "unix" || cfg.Port != 0 {
		if err := ping(conn); err != nil {
			return fmt.Errorf("%s: %w", address, err)
		}
	}
	_, err = fmt.Fprintln(out, address, "is ready")
	return err
}

// argumentsOf returns those that a server was started with, itself or through an init such as Docker's.
func argumentsOf(pid string) ([]string, error) {
	line, err := os.ReadFile(filepath.Join("/proc", pid, "cmdline"))
	if err != nil {
		return nil, err
	}
	words := strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	isStarter := func(word string) bool {
		return slices.Contains([]string{"sorrel", "redis-server", "docker-entrypoint"}, filepath.Base(word))
	}
	first := slices.IndexFunc(words, isStarter)
	if first < 0 {
		return nil, fmt.Errorf("process %s is not a server", pid)
	}
	for first < len(words) && isStarter(words[first]) {
		first++
	}
	return words[first:], nil
}

func localAddress(cfg *config.Values) (network, address string) {
	if cfg.UnixSocket != "" {
		return "unix", cfg.Path(cfg.UnixSocket)
	}
	host := "*"
	if len(cfg.Bind) > 0 {
		host = strings.TrimPrefix(cfg.Bind[0], "-")
	}
	host = cmp.Or(map[string]string{"*": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::*": "::1", "::": "::1"}[host], host)
	return "tcp", net.JoinHostPort(host, strconv.Itoa(cmp.Or(cfg.Port, cfg.TLSPort)))
}

func ping(conn net.Conn) error {
	if err := conn.SetDeadline(time.Now().Add(healthTimeout)); err != nil {
		return err
	}
	if _, err := io.WriteString(conn, "PING\r\n"); err != nil {
		return err
	}
	line, err := bufio.NewReader(conn).ReadSlice('\n')
	if err != nil {
		return err
	}
	reply := strings.TrimSpace(string(line))
	switch code, _, _ := strings.Cut(reply, " "); code {
	case "+PONG", "-NOAUTH", "-NOPERM", "-DENIED":
		return nil
	}
	return errors.New(strconv.Quote(reply))
}
