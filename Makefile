BIN := .venv/bin
# macOS ships Python 3.9 as python3, and a newer one may go by its version alone.
PYTHONS := $(if $(PYTHON),"$(PYTHON)",python3 python3.15 python3.14 python3.13 python3.12 python3.11 python)
IS_NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'

.PHONY: demo test lint always

demo: .venv/installed
	$(BIN)/headwater lineage workspace_samples/shop --column customer_value.lifetime_value

test: .venv/installed-dev
	$(BIN)/python -m pytest $(TEST_FLAGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# Keeps an environment that works. One that is too old, or half made, is made again.
.venv/pyvenv.cfg: always
	@if $(BIN)/python $(IS_NEW_ENOUGH) 2>/dev/null; then \
		{ $(BIN)/python -c 'import pip' || $(BIN)/python -m ensurepip; } >/dev/null 2>&1 && exit; \
	fi; \
	advice="needs Python 3.11 or later: install one (brew install python, or from python.org), or name it with PYTHON=PATH"; \
	for python in $(PYTHONS); do \
		$$python $(IS_NEW_ENOUGH) 2>/dev/null || continue; \
		$$python -m venv --clear .venv >/dev/null && exit; \
		advice="could not make .venv with $$python: install its venv module (apt install python3-venv)"; \
	done; \
	rm -rf .venv; echo "Headwater $$advice" >&2; exit 1

.venv/installed: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-dev: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@ .venv/installed
