# shellcheck shell=bash
# Sourced by the launchers. Sets up what is missing, and leaves $python naming the pinned environment's interpreter.
# A step is marked done only once it has finished, so an interrupted set-up resumes at that step.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/bedside
pins=$root/scripts/requirements.txt
environment=$cache/env-$(sha256sum <"$pins" | cut -c1-12)
python=$environment/bin/python
# Checkouts with the same pins share an environment, so the code is put on the path rather than installed.
export PYTHONPATH=$root:$root/scripts

say() { echo "bedside: $*" >&2; }
fail() { say "$*"; exit 1; }

need_packages() {
  local package missing=() as_root=()
  command -v dpkg-query >/dev/null || return 0
  [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" -lt $# ] || return 0
  for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  say "installing system packages: ${missing[*]}"
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  as_root+=(env DEBIAN_FRONTEND=noninteractive)
  {
    "${as_root[@]}" dpkg --configure -a || true # Finishes an interrupted install.
    "${as_root[@]}" apt-get update -qq || true  # One dead source must not stop the rest.
    "${as_root[@]}" apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
  } >&2 </dev/null || fail "could not install system packages. As root, run: apt-get install ${missing[*]}"
}

build_llama_wheel() {
  local pin=$1 wheels=$2
  compgen -G "$wheels/*.whl" >/dev/null && return
  need_packages build-essential cmake
  say "building $pin, once (about 8 minutes on two cores)"
  rm -rf "$wheels.partial"
  CMAKE_ARGS="-DLLAVA_BUILD=OFF -DGGML_OPENMP=OFF ${CMAKE_ARGS:-}" \
    CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)} \
    "$python" -m pip wheel --quiet --no-deps --no-cache-dir --wheel-dir "$wheels.partial" "$pin" &&
    mv -T "$wheels.partial" "$wheels"
}

build_environment() {
  local interpreter=/usr/bin/python3 pin wheels
  flock 9
  [ ! -e "$environment/ready" ] || return 0
  [ -x "$interpreter" ] || interpreter=python3
  interpreter=${BEDSIDE_PYTHON:-$interpreter}
  "$interpreter" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    fail "$interpreter is older than Python 3.11. Set BEDSIDE_PYTHON to a newer one."
  say "installing Python packages into $environment (a few minutes)"
  pin=$(grep -m1 '^llama-cpp-python==' "$pins")
  # The build uses every instruction that this processor has, so the wheel is kept for this kind of processor.
  wheels=$cache/wheels/${pin/==/-}-$({ grep -m1 -E '^(flags|Features)' /proc/cpuinfo; uname -m; } | sha256sum | cut -c1-8)
  # Cleared, because pip takes a half-written package for an installed one. Its downloads are in its cache.
  "$interpreter" -m venv --clear "$environment" &&
    build_llama_wheel "$pin" "$wheels" &&
    "$python" -m pip install --quiet --no-deps --only-binary llama-cpp-python --find-links "$wheels" -r "$pins" &&
    touch "$environment/ready"
}

# For the tests, the benchmark and the trainer. A device never has them.
need_dev_tools() {
  local pins=$root/scripts/requirements-dev.txt installed=$environment/requirements-dev.txt
  {
    flock 9
    cmp -s "$pins" "$installed" && return
    say "installing the development tools"
    "$python" -m pip install --quiet --no-deps --force-reinstall -r "$pins" && cp "$pins" "$installed"
  } 9>"$cache/setup.lock" >&2 </dev/null || fail "set-up stopped, for the reason above. Run the same command again to resume."
}

need_packages python3 python3-venv ca-certificates libportaudio2 alsa-utils espeak-ng \
  fonts-dejavu-core fonts-freefont-ttf fonts-wqy-microhei
if [ ! -e "$environment/ready" ]; then
  mkdir -p "$cache/wheels" 2>/dev/null || fail "cannot write to $cache. Set XDG_CACHE_HOME to a folder that you can write."
  build_environment 9>"$cache/setup.lock" >&2 </dev/null ||
    fail "set-up stopped, for the reason above. Run the same command again to resume."
fi
