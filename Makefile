# A front for CMake. Only demo, test, bench, lint and format install what they lack.
BUILD ?= build
CMAKE_FLAGS ?=
VENV ?= $(BUILD)/venv
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory

configure = cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
compile = $(configure) && cmake --build $(BUILD) --parallel $(JOBS)
sources = find include src cli examples bench tests -name

.PHONY: all demo test bench lint format clean

all:
	$(compile) --target snug_cli snug_shared

demo:
	scripts/install.sh build demo
	$(compile) --target snug_cli fashion_demo
	$(BUILD)/fashion_demo /usr/share/datasets/fashion-mnist $(BUILD)/neighbours.png

test: $(VENV)-test/ready
	scripts/install.sh build demo test
	$(compile)
	$(VENV)-test/bin/python scripts/run_tests.py $(BUILD)

bench: $(VENV)-bench/ready
	scripts/install.sh build demo
	$(compile) --target snug_cli snug_shared bench_limits
	$(VENV)-bench/bin/python bench/search.py $(BUILD)

lint: $(VENV)-lint/ready
	scripts/install.sh build demo test lint
	$(sources) '*.[ch]' | xargs clang-format --dry-run --Werror
	shellcheck .ci/run scripts/*.sh
	$(VENV)-lint/bin/ruff check
	$(VENV)-lint/bin/ruff format --check
	$(VENV)-lint/bin/mypy --strict bench scripts
	$(configure)
	$(sources) '*.c' | xargs -P $(JOBS) -n 1 clang-tidy --quiet -p $(BUILD)

format: $(VENV)-lint/ready
	scripts/install.sh lint
	$(sources) '*.[ch]' | xargs clang-format -i
	$(VENV)-lint/bin/ruff format

clean:
	rm -rf $(BUILD)

$(VENV)-test/ready: tests/python/requirements.txt
$(VENV)-bench/ready: bench/requirements.txt
$(VENV)-lint/ready: scripts/requirements-lint.txt bench/requirements.txt
$(VENV)-%/ready:
	scripts/install.sh python
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check $(addprefix -r ,$^)
	touch $@
