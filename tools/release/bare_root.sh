#!/usr/bin/env bash
# Runs the README's `./dev demo` and `./dev test` on the last commit, in a minimal Debian root. Needs root.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$(mktemp -d -t foothill-root-XXXXXX)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

debootstrap --variant=minbase "${1:-bookworm}" "$root"
git clone --quiet --no-hardlinks . "$root/foothill"
# How this machine reaches the package registries, and nothing else of it.
cp --dereference /etc/resolv.conf /etc/hosts "$root/etc"
mkdir -p "$root/usr/local/share"
[[ ! -d /usr/local/share/ca-certificates ]] || cp -r /usr/local/share/ca-certificates "$root/usr/local/share"

# The mounts go with their namespace.
# shellcheck disable=SC2016
unshare --mount bash -ec '
  mount --bind "$1" "$1" # so that the tests can make namespaces of their own
  for folder in dev proc sys; do mount --rbind "/$folder" "$1/$folder"; done
  chroot "$1" env -i PATH=/usr/sbin:/usr/bin HOME=/root LANG=C.UTF-8 bash -ec "
    cd /foothill
    grep -E \"^./dev (demo|test) \" README.md >/tmp/commands
    [[ \$(wc -l </tmp/commands) == 2 ]]
    bash -ex /tmp/commands
    cat build/stage-times"' bash "$root"
