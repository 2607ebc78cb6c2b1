# Builds both installers and uses what they install. Signing happens only where its secrets are set.
name: Installers

on:
  push:
    tags: ["v*"]
  pull_request:
    paths: [".github/workflows/installers.yml", "constraints.txt", "packaging/**", "pyproject.toml"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  windows:
    runs-on: windows-2022
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install NSIS
        run: |
          choco install nsis --no-progress --yes
          echo 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"
      - name: Freeze the app
        run: |
          bash packaging/windows_constraints.sh > "$RUNNER_TEMP/constraints.txt"
          python -m pip install --constraint "$RUNNER_TEMP/constraints.txt" ".[freeze]"
          pyinstaller --noconfirm packaging/tokenworth.spec
      - name: Make the installer, signed if there is a certificate
        run: python packaging/windows_installer.py
        env:
          WINDOWS_CERTIFICATE: ${{ github.event_name != 'pull_request' && secrets.WINDOWS_CERTIFICATE || '' }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ github.event_name != 'pull_request' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
      - name: Install, use and uninstall it
        run: python packaging/windows_check.py
      - uses: actions/upload-artifact@v4
        with:
          name: windows-installer
          path: dist/*-setup.exe
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: windows-test-documents
          path: build/smoke

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    env:
      MACOS_SIGNING_IDENTITY: ${{ github.event_name != 'pull_request' && secrets.MACOS_SIGNING_IDENTITY || '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install the app and PyInstaller
        run: python -m pip install --constraint constraints.txt ".[freeze]"
      - name: Load the signing certificate
        if: env.MACOS_SIGNING_IDENTITY != ''
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          keychain=$RUNNER_TEMP/signing.keychain-db
          base64 --decode <<< "$CERTIFICATE" > "$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$PASSWORD" "$keychain"
          security set-keychain-settings -lut 3600 "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security import "$RUNNER_TEMP/certificate.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain" > /dev/null
          security list-keychains -d user -s "$keychain"
          rm "$RUNNER_TEMP/certificate.p12"
      - name: Freeze the app
        run: pyinstaller --noconfirm packaging/tokenworth.spec
      - name: Make the disk image and use the app in it
        run: packaging/macos_dmg.sh
        env:
          APPLE_ID: ${{ env.MACOS_SIGNING_IDENTITY && secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ env.MACOS_SIGNING_IDENTITY && secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ env.MACOS_SIGNING_IDENTITY && secrets.APPLE_APP_PASSWORD }}
      - uses: actions/upload-artifact@v4
        with:
          name: macos-disk-image
          path: dist/*.dmg
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: macos-test-documents
          path: build/smoke
