version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - nilnesserr
    - nolintlint
    - unconvert
    - usetesting
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports point down only. Tests may reach anywhere.
      rules:
        # The bottom layer.
        leaves:
          list-mode: lax
          files:
            - "!$test"
            - "!**/bench/**"
            - "**/internal/glob/**"
            - "**/internal/number/**"
            - "**/internal/nowait/**"
            - "**/internal/futex/**"
            - "**/internal/piecewise/**"
            - "**/internal/process/**"
            - "**/internal/radix/**"
            - "**/internal/sleep/**"
            - "**/internal/bell/**"
            - "**/internal/slot/**"
            - "**/internal/survey/**"
            - "**/internal/version/**"
            - "**/internal/vfs/**"
            - "**/internal/mem/**"
            - "**/internal/client/**"
          deny:
            - pkg: github.com/sorreldb/sorrel
              desc: a leaf imports nothing else of Sorrel
        uring:
          list-mode: lax
          files:
            - "**/internal/uring/**"
          allow:
            - github.com/sorreldb/sorrel/internal/nowait
          deny:
            - pkg: github.com/sorreldb/sorrel
              desc: the ring knows only the kernel
        testkit:
          list-mode: lax
          files:
            - "**/internal/testkit/**"
          allow:
            - github.com/sorreldb/sorrel/internal/client
          deny:
            - pkg: github.com/sorreldb/sorrel
              desc: any package's tests may use testkit, so it knows nothing of the server
        # The protocol, tables and packed sequences know only bytes.
        structures:
          list-mode: lax
          files:
            - "!$test"
            - "!**/bench/**"
            - "**/internal/resp/**"
            - "**/internal/push/**"
            - "**/internal/table/**"
            - "**/internal/packed/**"
            - "**/internal/btree/**"
          allow:
            - github.com/sorreldb/sorrel/internal/mem
            - github.com/sorreldb/sorrel/internal/number
            - github.com/sorreldb/sorrel/internal/piecewise
          deny:
            - pkg: github.com/sorreldb/sorrel
              desc: a data structure builds on the leaves alone
        # A value knows nothing of RESP, locks or keys.
        values:
          list-mode: lax
          files:
            - "!$test"
            - "!**/bench/**"
            - "**/internal/value/**"
          allow:
            - github.com/sorreldb/sorrel/internal/btree
            - github.com/sorreldb/sorrel/internal/radix
            - github.com/sorreldb/sorrel/internal/glob
            - github.com/sorreldb/sorrel/internal/mem
            - github.com/sorreldb/sorrel/internal/number
            - github.com/sorreldb/sorrel/internal/piecewise
            - github.com/sorreldb/sorrel/internal/packed
            - github.com/sorreldb/sorrel/internal/table
            - github.com/sorreldb/sorrel/internal/value
          deny:
            - pkg: github.com/sorreldb/sorrel
              desc: a value type builds on the data structures alone
        # Shards and records.
        keyspace:
          list-mode: lax
          files:
            - "!$test"
            - "!**/bench/**"
            - "**/internal/keyspace/**"
          allow:
            - github.com/sorreldb/sorrel/internal/glob
            - github.com/sorreldb/sorrel/internal/keyspace
            - github.com/sorreldb/sorrel/internal/mem
            - github.com/sorreldb/sorrel/internal/number
            - github.com/sorreldb/sorrel/internal/piecewise
            - github.com/sorreldb/sorrel/internal/packed
            - github.com/sorreldb/sorrel/internal/slot
            - github.com/sorreldb/sorrel/internal/table
            - github.com/sorreldb/sorrel/internal/value
          deny:
            - pkg: github.com/sorreldb/sorrel
              desc: the keyspace builds on values and data structures
        # From here up, each layer lists those above it.
        engine:
          list-mode: lax
          files:
            - "!$test"
            - "!**/bench/**"
            - "**/internal/engine/**"
            - "**/internal/pubsub/**"
            - "**/internal/tracking/**"
            - "**/internal/notify/**"
            - "**/internal/monitor/**"
            - "**/internal/hotkeys/**"
            - "**/internal/slowlog/**"
            - "**/internal/stats/**"
            - "**/internal/jobs/**"
            - "**/internal/goheap/**"
            - "**/internal/acl/**"
            - "**/internal/config/**"
          allow:
            - github.com/sorreldb/sorrel/internal/command/spec
          deny:
            - {pkg: github.com/sorreldb/sorrel$, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/persist, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/journal, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/rdb, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/command, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/script, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/server, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/cluster, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/group, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/replica, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/cli, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/console, desc: imports point down only}
        # Recovery and the file formats.
        persist:
          list-mode: lax
          files:
            - "!$test"
            - "!**/bench/**"
            - "**/internal/persist/**"
            - "**/internal/journal/**"
            - "**/internal/rdb/**"
            - "**/internal/replica/**"
            - "**/internal/migrate/**"
          deny:
            - {pkg: github.com/sorreldb/sorrel$, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/command, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/script, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/server, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/cluster, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/group, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/replica, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/cli$, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/console, desc: imports point down only}
        # Declarations and handlers.
        command:
          list-mode: lax
          files:
            - "!$test"
            - "!**/bench/**"
            - "**/internal/command/**"
            - "**/internal/script/**"
          deny:
            - {pkg: github.com/sorreldb/sorrel$, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/server, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/cluster, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/group, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/cli, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/console, desc: imports point down only}
        # A command on data sees the server only through package handler.
        families:
          list-mode: lax
          files:
            - "!$test"
            - "**/internal/command/*cmd/**"
            - "**/internal/command/elements/**"
            - "**/internal/command/handler/**"
          deny:
            - {pkg: github.com/sorreldb/sorrel/internal/acl, desc: ask through handler.Server}
            - {pkg: github.com/sorreldb/sorrel/internal/persist, desc: ask through handler.Server}
            - {pkg: github.com/sorreldb/sorrel/internal/replica, desc: ask through handler.Server}
            - {pkg: github.com/sorreldb/sorrel/internal/script, desc: ask through handler.Server}
        # Listeners, drivers and connections.
        server:
          list-mode: lax
          files:
            - "!$test"
            - "!**/bench/**"
            - "**/internal/server/**"
          deny:
            - {pkg: github.com/sorreldb/sorrel$, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/cluster, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/group, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/cli, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/console, desc: imports point down only}
        # Several machines.
        machines:
          list-mode: lax
          files:
            - "!$test"
            - "!**/bench/**"
            - "**/internal/cluster/**"
            - "**/internal/group/**"
            - "**/internal/sentinel/**"
          allow:
            - github.com/sorreldb/sorrel/internal/client
          deny:
            - {pkg: github.com/sorreldb/sorrel$, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/cli$, desc: imports point down only}
            - {pkg: github.com/sorreldb/sorrel/internal/console, desc: imports point down only}
        # The terminal client and the web page.
        tools:
          list-mode: lax
          files:
            - "!$test"
            - "!**/bench/**"
            - "**/internal/cli/**"
            - "**/internal/console/**"
            - "**/internal/metrics/**"
          deny:
            - {pkg: github.com/sorreldb/sorrel$, desc: imports point down only}
        unsafe:
          list-mode: lax
          files:
            - $all
            - "!**/internal/mem/**"
            - "!**/internal/nowait/**"
            - "!**/internal/futex/**"
            - "!**/internal/uring/**"
            - "!**/bench/internal/load/**"
          deny:
            - pkg: unsafe
              desc: only the allocator and the raw system calls may use unsafe
        interpreter:
          list-mode: lax
          files:
            - $all
            - "!**/internal/script/lua/**"
          deny:
            - {pkg: github.com/yuin/gopher-lua, desc: only package lua corrects and meters it}
        test-support:
          list-mode: lax
          files:
            - "!$test"
            - "!**/internal/conformance/**"
            - "!**/persisttest/**"
            - "!**/grouptest/**"
            - "!**/clustertest/**"
          deny:
            - {pkg: github.com/sorreldb/sorrel/internal/testkit, desc: only for tests}
            - {pkg: github.com/sorreldb/sorrel/internal/conformance, desc: only for tests}
            - {pkg: github.com/sorreldb/sorrel/internal/server/servertest, desc: only for tests}
            - {pkg: github.com/sorreldb/sorrel/internal/value/valuetest, desc: only for tests}
            - {pkg: github.com/sorreldb/sorrel/internal/persist/persisttest, desc: only for tests}
            - {pkg: github.com/sorreldb/sorrel/internal/group/grouptest, desc: only for tests}
            - {pkg: github.com/sorreldb/sorrel/internal/cluster/clustertest, desc: only for tests}

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
