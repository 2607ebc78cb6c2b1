#!/usr/bin/env bash
# Builds the Windows installer on Debian, then installs, tests and uninstalls it under Wine.
# Needs python3 with pip, micromamba, and: apt-get install wine wine64 nsis binutils xvfb xauth fonts-dejavu-core
# Usage: packaging/windows_under_wine.sh [FOLDER]    FOLDER keeps Windows Python and Wine's files between runs.
set -euo pipefail
work=$(realpath -m "${1:-${XDG_CACHE_HOME:-$HOME/.cache}/tokenworth-wine}")
python=$work/python
cd "$(dirname "$0")/.."

export WINEPREFIX=$work/wine WINEDEBUG=-all WINEPATH="Z:$python/Library/bin"
# numpy needs functions that Wine's own C runtime lacks.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml="
export TOKENWORTH_UNDER_WINE=1

# Through pipes, because Python under Wine fails on a standard stream that is a file.
windows() {
    true | xvfb-run -a -s "-screen 0 1440x900x24" wine "$@" 2>&1 | cat
    wineserver --wait
}

get_python() {
    rm -rf "$python"
    CONDA_PKGS_DIRS=$work/packages micromamba create --quiet --yes --platform win-64 --prefix "$python" \
        --channel conda-forge python=3.11
    rm -r "${python:?}/lib"
    # This Python comes in parts, so its licence file is put together from theirs.
    for record in "$python"/conda-meta/*.json; do
        find "$work/packages" -type f -path "*/$(basename "$record" .json)/info/licenses/*" \
            ! -path "*/pip-*" ! -path "*/setuptools-*" ! -path "*/wheel-*" ! -iname "*.rtf" ! -iname "*.docx" \
            -printf "\n--- $(basename "$record" .json): %f\n\n" -exec cat {} \;
    done >"$python/LICENSE.txt"
}

make_wine() {
    windows wineboot --init
    windows winecfg -v win10
    local system=$WINEPREFIX/drive_c/windows/system32
    cp "$python/ucrtbase.dll" "$system/"
    # pydantic takes random numbers from a library that Windows 10 has and Wine 8 lacks.
    echo "EXPORTS ProcessPrng=advapi32.SystemFunction036" >"$work/random.def"
    ld -m i386pep --shared --entry 0 --output "$system/bcryptprimitives.dll" "$work/random.def"
    touch "$WINEPREFIX/ready"
}

install_project() {
    rm -rf "$python/Lib/site-packages" "$work"/*.whl
    packaging/windows_constraints.sh >"$work/constraints.txt"
    python3 -m pip wheel --quiet --no-deps --wheel-dir "$work" .
    # pip judges markers for Linux, so what only Windows needs is named.
    python3 -m pip install --quiet --no-compile --no-warn-conflicts \
        --platform win_amd64 --python-version 3.11 --only-binary :all: \
        --target "$python/Lib/site-packages" --constraint "$work/constraints.txt" \
        "$(echo "$work"/*.whl)[freeze]" colorama pefile pywin32-ctypes tzdata
}

mkdir -p "$work"
[ -s "$python/LICENSE.txt" ] || get_python
[ -f "$WINEPREFIX/ready" ] || make_wine
install_project
windows "$python/python.exe" -m PyInstaller --noconfirm --clean --log-level WARN packaging/tokenworth.spec
python3 packaging/windows_installer.py
windows "$python/python.exe" packaging/windows_check.py
