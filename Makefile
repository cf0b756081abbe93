# A front for CMake. Every target but all, gpu-check and clean installs what it lacks.
BUILD ?= build
CMAKE_FLAGS ?=
VENV ?= $(BUILD)/venv
TEST_FLAGS ?=
TEST_TARGETS ?= all
FUZZ_BUILD ?= $(BUILD)/asan
FUZZ_FLAGS ?= -max_total_time=120
BENCHMARKS ?= search pruning convert trigonometry expressions matmul fast_matmul r vertices poses ranks
PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory

configure = cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
compile = $(configure) && cmake --build $(BUILD) --parallel $(JOBS)
sources = find include src cli r/src examples bench tests -name
formatted = $(sources) '*.[ch]' -o -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cl'

.PHONY: all install deb mpi r demo words bench chart lint format record clean
.PHONY: test test-slow test-r test-r-slow test-install test-emulated test-huge exhaustive gpu-check fuzz

all:
	$(compile) --target snug_cli snug_shared

install:
	scripts/install.sh build fast
	$(compile) --target snug_installed
	cmake --install $(BUILD) --prefix $(PREFIX)

deb:
	scripts/install.sh build fast deb
	$(compile) --target snug_installed
	cd $(BUILD) && cpack

mpi:
	scripts/install.sh build mpi
	$(compile) --target snug_cli snug_mpi

r:
	scripts/install.sh build fast r
	scripts/r_install.sh "$$(Rscript -e 'cat(.libPaths()[1])')"

demo:
	scripts/install.sh build demo
	$(compile) --target snug_cli fashion_demo
	$(BUILD)/fashion_demo /usr/share/datasets/fashion-mnist $(BUILD)/neighbours.png

words: $(VENV)-words/ready
	scripts/install.sh build
	$(compile) --target nearest_words
	$(VENV)-words/bin/python examples/words.py $(BUILD)

test: $(VENV)-test/ready
	scripts/install.sh build fast demo test opencl ompl mpi
	$(compile) --target $(TEST_TARGETS)
	$(VENV)-test/bin/python scripts/run_tests.py $(BUILD) --without slow $(TEST_FLAGS)

test-slow: $(VENV)-test/ready
	scripts/install.sh build fast test opencl
	$(compile)
	$(VENV)-test/bin/python scripts/run_tests.py $(BUILD) --only slow

test-install:
	scripts/install.sh build fast deb consumer
	$(compile) --target snug_installed
	JOBS=$(JOBS) tests/install/run.sh $(BUILD)

test-r:
	scripts/install.sh build fast opencl r
	scripts/r_check.sh $(BUILD)

test-r-slow:
	scripts/install.sh build fast r
	scripts/r_check_slow.sh $(BUILD)

record: $(VENV)-test/ready
	scripts/install.sh build fast r
	$(compile) --target snug_cli
	$(VENV)-test/bin/python tests/python/interface.py $(BUILD)
	scripts/r_install.sh $(BUILD)/r-record --no-docs --no-byte-compile
	R_LIBS=$(BUILD)/r-record Rscript -e 'source("r/tests/testthat/helper-interface.R")' \
	    -e 'writeLines(interface_facts(), "r/tests/testthat/interface.txt")'

test-emulated:
	scripts/install.sh build fast emulated
	$(compile) --target snug_cli conformance kernels
	scripts/emulated.sh $(BUILD)

test-huge:
	scripts/install.sh build test
	$(compile) --target test_huge
	$(BUILD)/test_huge

exhaustive:
	scripts/install.sh build test
	$(compile) --target math_exhaustive
	$(BUILD)/math_exhaustive

gpu-check:
	scripts/gpu_check.sh $(BUILD)/gpu

fuzz: $(VENV)-test/ready
	scripts/install.sh build clang
	cmake -S . -B $(FUZZ_BUILD) -DCMAKE_C_COMPILER=clang -DSNUG_SANITIZE=address,undefined
	cmake --build $(FUZZ_BUILD) --parallel $(JOBS) --target snug_cli fuzzers
	$(VENV)-test/bin/python tests/fuzz/run.py $(FUZZ_BUILD) $(FUZZ_FLAGS)

bench: $(VENV)-bench/ready
	scripts/install.sh build fast demo peers ompl mpi r fnn
	$(compile) --target snug_cli snug_mpi snug_shared benchmarks
	status=0; for name in $(BENCHMARKS); do \
	    SNUG_RATIOS=$(BUILD)/ratios.jsonl $(VENV)-bench/bin/python bench/$$name.py $(BUILD) || status=1; \
	done; exit $$status

chart: $(VENV)-bench/ready
	$(VENV)-bench/bin/python bench/chart.py $(BUILD)/ratios.jsonl docs/speed.svg

lint: $(VENV)-lint/ready
	scripts/install.sh build fast demo test opencl peers ompl mpi r lint
	$(formatted) | xargs clang-format --dry-run --Werror
	shellcheck -x .ci/run $$(find scripts src r/tools tests -name "*.sh")
	$(VENV)-lint/bin/ruff check
	$(VENV)-lint/bin/ruff format --check
	$(VENV)-lint/bin/mypy --strict bench examples scripts tests/fuzz
	$(configure)
	$(sources) '*.c' | xargs -P $(JOBS) -n 1 clang-tidy --quiet -p $(BUILD)

format: $(VENV)-lint/ready
	scripts/install.sh lint
	$(formatted) | xargs clang-format -i
	$(VENV)-lint/bin/ruff format

clean:
	rm -rf $(BUILD)

$(VENV)-test/ready: tests/python/requirements.txt
$(VENV)-words/ready: examples/requirements.txt
$(VENV)-bench/ready: bench/requirements.txt examples/requirements.txt
$(VENV)-bench/ready: pip_needs = build peers
$(VENV)-lint/ready: scripts/requirements-lint.txt examples/requirements.txt
$(VENV)-%/ready:
	scripts/install.sh python $(pip_needs)
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check $(addprefix -r ,$^)
	touch $@
