package cli

const usage = `Usage: sorrel cli [options] [command [argument ...]]

With no command it gives a prompt, or runs the lines of standard input.
It works with Redis too. The exit status is 1 after an error reply.

Connecting:
  -h HOST, -p PORT      127.0.0.1 and 6379 by default
  -s PATH               a Unix socket
  -u URL                redis://user:password@host:port/db, rediss:// or unix://
  -n DB                 the database
  -a, --pass PASSWORD   safer: --askpass, or REDISCLI_AUTH in the environment
  --user NAME           the user to log in as
  --name NAME           the client's name
  -2, -3                the protocol's version
  -c                    follow a cluster's MOVED and ASK
  -t SECONDS            how long to try to connect
  --tls                 with --cacert FILE, --cacertdir DIR, --cert FILE,
                        --key FILE, --sni HOST or --insecure

Commands:
  -x, -X TAG            standard input is the last argument, or replaces TAG
  -r COUNT, -i SECONDS  repeat (-1 for ever), with a pause
  -e                    stop at an error reply, and print it to standard error
  --eval FILE           run a script; the arguments are: key ... , argument ...

Output:
  --raw, --no-raw       plain or annotated; annotated by default on a terminal
  --json, --csv
  -d TEXT, -D TEXT      what parts elements, and replies, in raw output
  --show-pushes yes|no  yes by default on a terminal

Tools:
  --scan                list keys; with --pattern GLOB, --count N
  --bigkeys, --memkeys  the biggest key of each type, by elements or by memory
  --prefixes            memory by key prefix; with --pattern GLOB, --depth N,
                        --separator TEXT, --top N (Sorrel only)
  --delete GLOB         delete keys on the server; --dry-run counts them (Sorrel only)
  --pipe                send standard input as it is; with --pipe-timeout SECONDS
  --stat                a line of statistics every second
  --latency             time PING

Examples:
  sorrel cli -p 7000 set greeting hello
  sorrel cli -x set photo < photo.jpg
  sorrel cli --json hgetall user:7
  sorrel cli --delete 'session:*' --dry-run
`
