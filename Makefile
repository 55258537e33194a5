PYTHON ?= python3
BIN := .venv/bin
TYPES := PATH="canvas/node_modules/.bin:$$PATH" $(BIN)/python canvas/generate.py
# More workers than cores, since many tests wait for a lease or a time-out.
PYTEST := $(BIN)/pytest -n 3 --dist loadfile
# The tests start many processes, and each would compile the engine again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-all bench lint types bundle bundle-check browser postgres

run: .venv/.app  ## Start the app. Pass options as ARGS="-w DIR --port N".
	$(BIN)/planboard ui $(ARGS)

test: .venv/.dev browser postgres  ## Run the tests. Narrow them as ARGS="tests/examples".
	$(PYTEST) -m "not long" $(ARGS)

test-all: .venv/.dev browser postgres  ## Run the long tests too.
	$(PYTEST) $(ARGS)

bench: .venv/.bench browser postgres  ## Measure speed beside the peers. Wants an idle machine.
	for measure in engine calls commands storage growth server app large editing cases \
		readers documents conversations graphs team chaos; do $(BIN)/python -m bench.$$measure || failed=1; done; exit $${failed:-0}

lint: .venv/.dev canvas/node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(TYPES) --check
	cd canvas && npm run lint && npm run typecheck && npm test

types: .venv/.dev canvas/node_modules/.package-lock.json  ## Generate the canvas's types from the Python ones.
	$(TYPES)

bundle: canvas/node_modules/.package-lock.json  ## Build the canvas from its source. Needs Node.
	cd canvas && npm run build

bundle-check: bundle
	@test -z "$$(git status --porcelain static)" \
		|| { echo "The canvas bundle does not match its source. Run 'make bundle' and commit the result."; exit 1; }

# The tests use a Chromium on PATH. Root gets Debian's headless one, and anyone else who has none gets Playwright's own.
browser: .venv/.dev
	@command -v chromium-headless-shell \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -q && DEBIAN_FRONTEND=noninteractive \
			apt-get install -qy --no-install-recommends chromium-headless-shell fonts-noto-cjk; } \
		|| command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| $(BIN)/playwright install --with-deps chromium

# The tests start a PostgreSQL of their own. Where there is none and none can be installed, they say so and skip.
postgres:
	@command -v initdb || ls /usr/lib/postgresql/*/bin/initdb 2>/dev/null || [ "$$(id -u)" != 0 ] \
		|| { apt-get update -q && DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends postgresql; }

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Planboard needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check -e .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check -e '.[dev]'
	@touch $@ .venv/.app

.venv/.bench: .venv/.dev
	$(BIN)/pip install --disable-pip-version-check -e '.[dev,bench]'
	@touch $@

canvas/node_modules/.package-lock.json: canvas/package-lock.json
	cd canvas && npm ci --no-audit --no-fund
