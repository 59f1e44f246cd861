VERSION := $(shell cat .python-version)
BIN := .venv/bin
# Compiled now, or else each start takes several times as long where bytecode cannot be written.
BYTECODE ?= --compile-bytecode
INSTALL := $(BIN)/uv pip install --python $(BIN)/python --system-certs $(BYTECODE)
# Options for `tellwhy chat`, as in: make run ARGS="--llm none"
ARGS ?=

.PHONY: run test install lint benchmark-tools

run: install
	$(BIN)/tellwhy chat $(ARGS)

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

benchmark-tools: install
	$(INSTALL) --group benchmarks

.venv/installed: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable ".[cluster,hosted]" --group dev
	@$(BIN)/python -m compileall -q assistant index knowledgebase prompts xai_engine
	@touch $@

$(BIN)/uv:
	@for python in python$(VERSION) python3 python "$$(uv python find $(VERSION) 2>/dev/null)"; do \
	  if "$$python" -V 2>/dev/null | grep -q "^Python $(VERSION)\."; then exec "$$python" -m venv --clear .venv; fi; \
	done; \
	echo "tellwhy needs Python $(VERSION): get it with 'uv python install $(VERSION)' or from python.org" >&2; exit 1
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
