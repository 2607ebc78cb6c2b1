#!/usr/bin/env bash
# Prints constraints.txt with the Qt of the Windows installer: the last one that also starts under Wine 8.
set -euo pipefail
sed -E 's/^(PySide6_Essentials|shiboken6)==.*/\1==6.9.3/' "$(dirname "$0")/../constraints.txt"
