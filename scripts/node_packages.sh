#!/bin/bash
# Installs what lints and tests viewer/, as package-lock.json has it. Building rtl needs none of it.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

cd "$repository"
if ! cmp -s package-lock.json node_modules/.installed; then
    has npm || die "npm is not installed"
    say "Installing the packages of package-lock.json into node_modules"
    npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null
    cp package-lock.json node_modules/.installed
fi
