# Publishes the book. In the repository's settings, set Pages to deploy from GitHub Actions.
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

defaults:
  run:
    shell: bash # with pipefail

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      VBIAS_CODE_URL: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Let Chromium's sandbox have the user namespaces that Ubuntu 24.04 denies it
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 || true
      # One build for both, so that they rest on the same data.
      - name: Build the book and its PDF from the authors' released data
        id: pdf
        continue-on-error: true
        run: |
          make pdf RECOMPUTE=1 | sed 's/^Warning: /::warning::/'
          cp out/published/appendix.pdf out/published/html/
      # It goes on from where that stopped. If it fails too, the earlier book stays up.
      - name: Finish the book without the PDF
        if: steps.pdf.outcome == 'failure'
        run: |
          make book RECOMPUTE=1 | sed 's/^Warning: /::warning::/'
          echo "::warning::The PDF failed, so the book is published without it."
      - uses: actions/upload-pages-artifact@v4
        with:
          path: out/published/html

  deploy:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
