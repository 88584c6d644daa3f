#!/usr/bin/env bash
# The steps of action.yml.
set -euo pipefail
wheels=$RUNNER_TEMP/foothill-wheel

case $1 in
  key)
    # A wheel that is built here depends on the system's libraries too.
    cd "$GITHUB_ACTION_PATH"
    digest=$(find CMakeLists.txt pyproject.toml cmake include python share src /etc/os-release -xtype f -print0 |
      LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
    echo "key=$(uname -m)-${digest:0:24}" >>"$GITHUB_OUTPUT"
    ;;
  fetch)
    if [[ $REF == v[0-9]* ]] && gh release download "$REF" --repo "$REPOSITORY" --pattern "*_$(uname -m).whl" --dir "$wheels"; then
      exit
    fi
    echo "Building Foothill from source. That takes some minutes, and later runs take it from the cache."
    python3 -m pip wheel --verbose --no-deps --wheel-dir "$wheels" "$GITHUB_ACTION_PATH"
    ;;
  install)
    case $TORCH in
      true) extras='[torch]' ;;
      false) extras='' ;;
      *) echo "The input torch must be true or false." >&2 && exit 1 ;;
    esac
    python3 -m pip install --quiet "${WHEEL:-$(echo "$wheels"/*.whl)}$extras"
    toolkit=$(cd / && python3 -m foothill env --prefix)
    echo "toolkit=$toolkit" >>"$GITHUB_OUTPUT"
    echo "$toolkit/bin" >>"$GITHUB_PATH"
    echo "FOOTHILL_CACHE_DIR=$RUNNER_TEMP/foothill-cache" >>"$GITHUB_ENV"
    settings=$("$toolkit/bin/foothill" env)
    eval "$settings"
    sed -n 's/^export \([A-Z_]*\)=.*/\1/p' <<<"$settings" | grep -vx PATH | while read -r name; do
      echo "$name=${!name}" >>"$GITHUB_ENV"
    done
    foothill info
    ;;
esac
