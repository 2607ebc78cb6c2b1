#!/usr/bin/env bash
# Packs dist/Tokenworth.app into a disk image, then tests the app from that image.
# With MACOS_SIGNING_IDENTITY the image is signed; with APPLE_ID, APPLE_TEAM_ID and APPLE_APP_PASSWORD, notarised.
set -euo pipefail
cd "$(dirname "$0")/.."
app=dist/Tokenworth.app
version=$(plutil -extract CFBundleShortVersionString raw "$app/Contents/Info.plist")
image=dist/Tokenworth-$version-$(uname -m).dmg

rm -rf build/image build/smoke
mkdir -p build/image
ditto "$app" build/image/Tokenworth.app
cp "$app/Contents/Resources/LICENCES.txt" build/image/
ln -s /Applications build/image/Applications
hdiutil create -volname Tokenworth -srcfolder build/image -fs HFS+ -format ULMO -ov "$image"

if [ -n "${MACOS_SIGNING_IDENTITY:-}" ]; then
    codesign --sign "$MACOS_SIGNING_IDENTITY" --timestamp "$image"
    if [ -n "${APPLE_ID:-}" ]; then
        xcrun notarytool submit "$image" --wait \
            --apple-id "$APPLE_ID" --team-id "${APPLE_TEAM_ID:?}" --password "${APPLE_APP_PASSWORD:?}"
        xcrun stapler staple "$image"
    fi
fi

mounted=$(mktemp -d)
hdiutil attach "$image" -readonly -nobrowse -mountpoint "$mounted"
trap 'hdiutil detach -force "$mounted"' EXIT
codesign --verify --deep --strict "$mounted/Tokenworth.app"
python3 packaging/smoke.py "$mounted/Tokenworth.app/Contents/MacOS" build/smoke
du -h "$image"
