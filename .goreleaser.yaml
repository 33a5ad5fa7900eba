version: 2
project_name: retrowire

before:
  hooks:
    - sh -c "packaging/licences.sh > THIRD-PARTY-LICENSES.txt"

builds:
  - main: ./cmd/retrowire
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files: [README.md, LICENSE, THIRD-PARTY-LICENSES.txt, docs]

nfpms:
  - formats: [deb]
    description: Servers and tools for ZHelper, Worlds, Ultima Online and LEGO Universe
    homepage: https://github.com/retrowire/retrowire
    maintainer: The retrowire authors
    license: MIT
    section: games
    dependencies: [passwd]
    contents:
      - { src: packaging/retrowire.service, dst: /usr/lib/systemd/system/retrowire.service }
      - { src: packaging/retrowire.toml, dst: /etc/retrowire/retrowire.toml, type: config|noreplace }
      - { src: LICENSE, dst: /usr/share/doc/retrowire/copyright }
      - { src: THIRD-PARTY-LICENSES.txt, dst: /usr/share/doc/retrowire/THIRD-PARTY-LICENSES.txt }
      - { src: README.md, dst: /usr/share/doc/retrowire/README.md }
      - { src: docs, dst: /usr/share/doc/retrowire/docs, type: tree }
    scripts:
      postinstall: packaging/postinst
      preremove: packaging/prerm
      postremove: packaging/postrm
