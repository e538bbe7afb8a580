#!/bin/sh
# Installs the programs that the tests drive, unless they are here already.
set -eu

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
debian() { as_root apt-get update -qq && as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"; }

if ! command -v chromium >/dev/null; then
  if [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release; then
    debian chromium
  else
    playwright install chromium
  fi
fi

# One smoke test runs in Debian's Firefox. Elsewhere it is skipped.
if ! command -v firefox-esr >/dev/null && [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release; then
  debian --no-install-recommends firefox-esr
fi

if ! command -v pg_ctl >/dev/null && ! ls /usr/lib/postgresql/*/bin/pg_ctl >/dev/null 2>&1; then
  if command -v apt-get >/dev/null; then
    debian postgresql
  else
    echo "The SQL tests need PostgreSQL's pg_ctl on the PATH." >&2
    exit 1
  fi
fi

if ! command -v mariadbd >/dev/null && [ ! -x /usr/sbin/mariadbd ]; then
  if command -v apt-get >/dev/null; then
    debian mariadb-server-core mariadb-client-core
  else
    echo "The SQL tests need MariaDB's mariadbd on the PATH." >&2
    exit 1
  fi
fi
