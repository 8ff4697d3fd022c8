name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  # Pinned, since the new lints of a later Rust must not stop a release.
  RUSTUP_TOOLCHAIN: 1.100.1

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: mamba-org/setup-micromamba@v3
      - name: Let tests make a namespace with no network
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default --component rust-src
      - run: bash .ci/run

  check-other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: npm ci && npm test

  build:
    strategy:
      fail-fast: false
      matrix:
        # GitHub has no runner with musl, so those two cannot be loaded where they are built.
        include:
          - { platform: linux-x64-gnu, os: ubuntu-24.04 }
          - { platform: linux-x64-musl, os: ubuntu-24.04 }
          - { platform: linux-arm64-gnu, os: ubuntu-24.04-arm }
          - { platform: linux-arm64-musl, os: ubuntu-24.04-arm }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: darwin-arm64, os: macos-15 }
          - { platform: win32-x64-msvc, os: windows-2025 }
          - { platform: win32-arm64-msvc, os: windows-11-arm }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rust-src
      - name: Check that a panic does not take the host down
        if: ${{ !endsWith(matrix.platform, 'musl') }}
        run: |
          node scripts/platforms/build.mjs --features=test-panic "$PLATFORM"
          node __test__/platforms/check-panic.mjs "artifacts/pi-child-env.$PLATFORM.node"
      - run: node scripts/platforms/build.mjs "$PLATFORM"
      - uses: actions/upload-artifact@v7
        with:
          name: binary-${{ matrix.platform }}
          path: artifacts
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: mamba-org/setup-micromamba@v3
      - uses: actions/download-artifact@v8
        with:
          pattern: binary-*
          merge-multiple: true
          path: artifacts
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rust-src
      - run: npm ci --ignore-scripts && npm run build:wasm
      - name: Name the repository, as trusted publishing requires
        run: |
          for directory in . npm/*-*/; do
            npm pkg set --prefix "$directory" repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          done
      - run: npm run release
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: release/*.tgz
          if-no-files-found: error

  test:
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64-gnu, os: ubuntu-24.04 }
          - { platform: linux-arm64-gnu, os: ubuntu-24.04-arm }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: darwin-arm64, os: macos-15 }
          - { platform: win32-x64-msvc, os: windows-2025 }
          - { platform: win32-arm64-msvc, os: windows-11-arm }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: ${{ runner.temp }}/release
      - run: mkdir "$RUNNER_TEMP/consumer" && cp -r __test__/platforms __test__/fixtures __test__/support "$RUNNER_TEMP/consumer"
      - name: Install the tarballs and use them
        working-directory: ${{ runner.temp }}/consumer
        env:
          PLATFORM: ${{ matrix.platform }}
          MADE_UP_API_KEY: made-up
          LC_DELETED: x
        run: |
          npm init --yes
          npm install --ignore-scripts ../release/pi-child-env-native-[0-9]*.tgz ../release/*-"$PLATFORM"-*.tgz
          node platforms/check.mjs | grep "$PLATFORM"
          node platforms/check-mask.mjs
          node platforms/check-run.mjs
          node support/workers-only.cjs pi-child-env-native

  publish:
    if: github.ref_type == 'tag'
    needs: [check, check-other-systems, test]
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release
      - name: Check that the tag is the version
        run: test -f "release/pi-child-env-native-${GITHUB_REF_NAME#v}.tgz"
      # npm adds provenance by itself where it is supported, which is in a public repository.
      - run: npm run release:publish
