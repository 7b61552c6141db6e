#!/usr/bin/env bash
# Lists the time zones that Go embeds, for "did you mean". The list decides
# nothing, so it need only be renewed now and then.
set -euo pipefail
cd "$(dirname "$0")/.."

unzip -Z1 "$(go env GOROOT)/lib/time/zoneinfo.zip" | grep -vx Factory | LC_ALL=C sort | xargs -n 6 >internal/validation/suggest/zones.txt
