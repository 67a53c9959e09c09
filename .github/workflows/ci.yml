name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  simulator:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          # The last one builds. The tests run on it and on the newest.
          java-version: |
            25
            17
          cache: maven
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  gpu:
    # Never for a pull request: a stranger's code must not run on our own machine.
    if: github.event_name == 'push'
    needs: simulator
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev test --gpu --release --slow
