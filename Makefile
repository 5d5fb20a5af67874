PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test quick lint tools

demo: .venv/.installed
	$(BIN)/eigen-ray demo

test: lint tools
	$(BIN)/pytest

quick: .venv/.installed-dev
	$(BIN)/pytest -m "not slow"

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Tests that need one of these programs are skipped without it, except in CI.
tools:
	@if ! (for tool in chromium curl ip nginx strace; do command -v $$tool || exit 1; done) >/dev/null \
		&& [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update -qq \
		&& apt-get install -qq -y --no-install-recommends chromium curl iproute2 nginx-light openssl strace; \
	fi

.venv/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) --upgrade pip
	$(INSTALL) --editable .
	touch $@

# docTR brings the desktop build of OpenCV, which overwrites the headless one and needs libGL.
.venv/.installed-dev: .venv/.installed
	$(INSTALL) --editable ".[dev]"
	$(INSTALL) --force-reinstall --no-deps opencv-python-headless
	touch $@
