version: 2
project_name: whodid

before:
  hooks:
    - mkdir -p completions
    - sh -c 'for pair in bash:whodid.bash zsh:_whodid fish:whodid.fish powershell:whodid.ps1; do go run ./cmd/whodid completion "${pair%:*}" >"completions/${pair#*:}" || exit; done'

builds:
  - main: ./cmd/whodid
    env: [CGO_ENABLED=0]
    # Go itself stamps the tag or commit, and whether the tree was clean.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README*, CHANGELOG.md, docs/*, completions/*]

checksum:
  name_template: checksums.txt

changelog:
  disable: true
