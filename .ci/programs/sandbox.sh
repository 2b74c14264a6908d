#!/bin/sh
# The sandbox itself, and the package managers that must work in it. Go and Cargo come with checks.sh.
set -eu
TOOLS="${TOOLS:-$HOME/.cache/tenon-tools}"
mkdir -p "$TOOLS/bin"

debian() { DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null; }

command -v bwrap >/dev/null || debian bubblewrap
command -v perl >/dev/null || debian perl-base
command -v curl >/dev/null || debian curl
command -v mvn >/dev/null || debian maven default-jdk-headless
command -v git >/dev/null || debian git
command -v git-lfs >/dev/null || debian git-lfs
python3 -c 'import ensurepip' 2>/dev/null || debian python3-venv

python="$TOOLS/sandbox-python"
if [ ! -x "$python/bin/poetry" ]; then
  python3 -m venv "$python"
  "$python/bin/pip" install -q --disable-pip-version-check poetry
fi
ln -sf "$python/bin/poetry" "$TOOLS/bin/poetry"

# The tests copy pytest from here into the environments that they make, so that they need no network.
if [ ! -d "$python/pytest/pytest" ]; then
  "$python/bin/pip" install -q --disable-pip-version-check --target "$python/pytest" pytest
fi
