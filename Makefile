# Each target first makes .venv and installs the project there, if that is not done yet.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := .venv/.installed
EXAMPLE := projects/football.aps
LOWEST := .venv/lowest
# Between them these use every library, the kernels, the command line, a cluster and the window.
LOWEST_TESTS := \
	tests/fixtures \
	tests/model/test_layout.py \
	tests/formats/test_table_file.py \
	tests/formats/test_workbook.py \
	tests/networks/maps/files/test_graph_formats.py \
	tests/networks/maps/files/test_series.py \
	tests/networks/maps/files/test_writing.py \
	tests/cli/test_commands.py \
	tests/cli/test_examples.py \
	tests/cli/test_map_studies.py \
	tests/cli/test_trace.py \
	tests/analysis/test_sweep_cluster.py::test_a_point_that_kills_its_workers_costs_only_its_row \
	tests/window/explain/test_export.py \
	tests/window/learning \
	tests/window/test_first_structure.py

.PHONY: run test test-wheel test-lowest lint install

run: install
	@if $(BIN)/python -c "from apstudio.cli.qt_start import has_display; raise SystemExit(not has_display())"; then \
		$(BIN)/apstudio $(EXAMPLE); \
	else \
		echo "There is no display, so $(EXAMPLE) runs without a window."; \
		$(BIN)/apstudio run $(EXAMPLE); \
	fi

test: install
	QT_QPA_PLATFORM=offscreen $(BIN)/python -m pytest

# Installs a wheel, and then the last commit by its git URL, into a new environment, and tries them there.
test-wheel: install
	APSTUDIO_TEST_WHEEL=1 $(BIN)/python -m pytest tests/test_wheel.py

# Installs the lowest version of each library that pyproject.toml allows into a second environment.
test-lowest: install
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --only-binary :all: --editable ".[cluster]"
	$(BIN)/uv pip install --quiet --python $(LOWEST) hypothesis pytest pytest-qt pytest-timeout
	QT_QPA_PLATFORM=offscreen $(LOWEST)/$(notdir $(BIN))/python -m pytest $(LOWEST_TESTS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# pip compiles no editable package, and under PYTHONDONTWRITEBYTECODE every start would compile it anew.
install: $(INSTALLED)
	@$(BIN)/python -m compileall -q apstudio

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or sys.exit('apstudio needs Python 3.11 or newer. Name one: make PYTHON=python3.12')"
	test -e $(BIN)/pip || $(PYTHON) -m venv .venv
	@echo "Installing apstudio and its libraries into .venv. This takes a minute or two, once."
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@
