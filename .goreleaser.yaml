# goreleaser release --snapshot --clean    builds everything into dist/, and publishes nothing
version: 2
project_name: sorrel

builds:
  - main: ./cmd/sorrel
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]

archives:
  - name_template: "sorrel_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - CONTRIBUTING.md
      - docs
      - {src: cmd/sorrel/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    description: In-memory data server that replaces Redis
    homepage: https://github.com/sorreldb/sorrel
    maintainer: The Sorrel authors <maintainers@sorrel.example> # a placeholder, under a reserved name
    license: MIT
    section: database
    dependencies: [adduser, init-system-helpers]
    scripts:
      postinstall: packaging/deb/postinst
      preremove: packaging/deb/prerm
      postremove: packaging/deb/postrm
    contents:
      - {src: packaging/deb/sorrel.conf, dst: /etc/sorrel/sorrel.conf, type: config, file_info: {mode: 0640}}
      - {dst: /var/lib/sorrel, type: dir, file_info: {mode: 0750}}
      - {src: packaging/deb/sorrel.service, dst: /usr/lib/systemd/system/sorrel.service}
      - {src: cmd/sorrel/completions/sorrel.bash, dst: /usr/share/bash-completion/completions/sorrel}
      - {src: cmd/sorrel/completions/sorrel.zsh, dst: /usr/share/zsh/vendor-completions/_sorrel}
      - {src: cmd/sorrel/completions/sorrel.fish, dst: /usr/share/fish/vendor_completions.d/sorrel.fish}
      - {src: LICENSE, dst: /usr/share/doc/sorrel/copyright}
      - {src: docs, dst: /usr/share/doc/sorrel/docs, type: tree}

release:
  github: {owner: sorreldb, name: sorrel}
  draft: true

changelog:
  disable: true # CHANGELOG.md serves instead
