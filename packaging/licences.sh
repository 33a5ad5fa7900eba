#!/bin/sh
# Prints the licences of all that is linked into retrowire, on any system.
set -eu
cd "$(dirname "$0")/.."

section() {
	printf '\n======== %s ========\n\n' "$1"
}

echo "retrowire includes the following, each under its own licence."
section "Go"
cat "$(go env GOROOT)/LICENSE"

modules=$(for system in linux darwin windows; do
	GOOS=$system go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/retrowire
done)
echo "$modules" | sort -u | while read -r module dir; do
	[ -n "$module" ] || continue
	section "$module"
	# grep fails the release if a module has no licence.
	find "$dir" -type f ! -name '*.go' \( -iname '*licen[sc]e*' -o -iname 'copying*' -o -iname 'notice*' \) ! -path '*/testdata/*' |
		sort | tr '\n' '\0' | xargs -0 -r cat | grep ''
done

# The workbench's bundle has every package that any page has, and ends with their licences.
section "Preact, CodeMirror and the other packages of the web pages"
sed -n '/^\/\*! Includes/,$p' internal/server/console/pages/dist/workbench.js
