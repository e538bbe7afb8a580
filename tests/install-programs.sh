#!/bin/sh
# Installs the programs that the tests drive, unless they are here already.
set -eu

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
debian() { as_root apt-get update -qq && as_root apt-get install -y -qq "$@"; }

if ! command -v chromium >/dev/null; then
  if [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release; then
    debian chromium
  else
    playwright install chromium
  fi
fi
