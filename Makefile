PYTHON ?= python3
BIN := .venv/bin
# Tests often wait for other processes, so two cores keep four of them going.
WORKERS ?= 4

.PHONY: run test quick test-not-root lint clis bench soak fixture eval

run: .venv/installed
	@$(BIN)/python examples/demo.py

test: .venv/installed-test clis
	$(BIN)/python tests/support/loopback_only.py $(BIN)/python -m pytest -n $(WORKERS) --dist worksteal $(ARGS)

# Without the real CLIs, the browser, and most tests that start a process.
quick: .venv/installed-test
	$(BIN)/python tests/support/loopback_only.py $(BIN)/python -m pytest -n auto --maxprocesses 4 --quick -rfE $(ARGS)

# Root ignores file modes, so the path from a hook to memory is also tested as someone else.
test-not-root: .venv/installed-test clis
	$(BIN)/python tests/support/not_root.py $(BIN)/python -m pytest -p no:cacheprovider tests/worker/test_starting.py

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict orchestrator

bench: .venv/installed
	$(BIN)/python -m benchmarks $(ARGS)

soak: .venv/installed-test
	SOAK=$(or $(KILLS),1000) $(BIN)/python -m pytest -n auto --maxprocesses 4 \
		-k 'random_kills or converge or test_properties or a_kill_during or killed_at_any_step'

# Before a release: writes the data folder in tests/upgrade/ that later versions must open.
fixture: .venv/installed-test
	$(BIN)/python -m pytest -q tests/upgrade/make_fixture.py

# Unlike the tests, this uses your own settings and login for the agent, in a scratch data folder.
eval: .venv/installed
	$(BIN)/python -m evals $(if $(AGENT),--agent "$(AGENT)") $(if $(HISTORY),--history "$(HISTORY)") $(ARGS)

clis:
	@if command -v npm >/dev/null; then $(MAKE) --no-print-directory .tools/installed; \
	else echo "NOTICE: Node.js is not installed, so the tests of the real CLIs will be skipped."; fi

# Some CLIs run themselves while they are installed, so they get a home of their own. npm keeps its settings.
.tools/installed: tests/clis/package.json
	mkdir -p .tools/home
	cp $< .tools/package.json
	cd .tools && env -u XDG_CONFIG_HOME -u XDG_DATA_HOME -u XDG_CACHE_HOME -u XDG_STATE_HOME HOME="$$PWD/home" \
		npm install --userconfig "$$(npm config get userconfig)" --cache "$$(npm config get cache)" \
		--no-audit --no-fund --no-package-lock --loglevel=error
	touch $@

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv --clear .venv  # One that another Python made would be left half and half.
	$(BIN)/pip install --quiet --disable-pip-version-check 'pip>=25.2'  # An older one makes hooks import `re`.
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
