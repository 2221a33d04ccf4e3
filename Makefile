# Every target first installs what it needs and is missing (see tools/setup).
#   make                       the command, as build/tiepoint
#   make demo                  tracks a generated tension test and draws the result
#   make test                  the C++, command and Python tests
#   make bench [ROWS=pattern]  times tiepoint beside its peers
#   make lint [FILES=paths]    the formatters and linters

JOBS ?= $(shell nproc)
PYTHON := .venv/bin/python
BUILD := cmake --preset dev --log-level=WARNING && cmake --build build --parallel $(JOBS)

.PHONY: command demo test bench lint python clean
.NOTPARALLEL:

command:
	@tools/setup system
	@$(BUILD) --target tiepoint_cli

demo: command
	@examples/demo.sh build/tiepoint build/demo

# The package, importable with PYTHONPATH=build/python.
python:
	@tools/setup system python
	@$(BUILD) --target python_package

test: python
	cmake --build build --parallel $(JOBS)
	ctest --test-dir build --parallel $(JOBS) --output-on-failure
	$(PYTHON) -m pytest --quiet

bench: python command
	@tools/setup peers
	PYTHONPATH=build/python $(PYTHON) -m bench $(if $(ROWS),'$(ROWS)')

lint: python
	@tools/setup lint
	JOBS=$(JOBS) $(PYTHON) tools/lint $(FILES)

clean:
	rm -rf build build-release build-wheel
