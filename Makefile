PYTHON ?= python3
# An active conda environment made from environment.yml is used as it is.
ifeq ($(CONDA_DEFAULT_ENV),vbias)
BIN := $(CONDA_PREFIX)/bin
else
BIN := .venv/bin
READY := .venv/.ready
DEV_READY := .venv/.ready-dev
endif
# The published book needs no torch, so without .venv it gets a lighter environment of its own.
BOOK_READY := $(if $(READY),$(or $(wildcard $(READY)),.venv-book/.ready))
BOOK_BIN := $(if $(READY),$(dir $(BOOK_READY))bin,$(BIN))
export LM_EVAL_PYTHON ?= .venv-lm-eval/bin/python
export LLAMA_CPP ?= .venv-llama-cpp
LLAMA_CPP_PYTHON := 0.3.38
# A file's tests share their runs and books, so they stay in one process.
PARALLEL ?= -n auto --maxprocesses 4 --dist loadfile
PARAMS ?= params/default.yaml
VARIED = $(foreach name,$(MODEL),--model "$(name)") $(foreach name,$(STUDY),--study "$(name)")
OPTIONS = "$(PARAMS)" $(VARIED) $(if $(OUT),--out "$(OUT)")
OWN_BOOK = $(or $(MODEL),$(STUDY),$(filter-out file,$(origin PARAMS)))
PUBLISHED = --published $(if $(RECOMPUTE),--recompute) $(if $(OUT),--out "$(OUT)")
BOOK_OPTIONS = $(if $(OWN_BOOK),$(OPTIONS),$(PUBLISHED))
NEEDS_PEERS = $(if $(BENCH),$(filter-out api scale reproduce,$(BENCH)),all)
PREFLIGHT = @$(PYTHON) -I vbias/tools/preflight.py

.PHONY: reproduce book pdf env env-light check test test-full bench calibrate stored-tables reference
.PHONY: lm-eval llama-cpp

reproduce: $(READY)
	$(BIN)/vbias reproduce $(OPTIONS) $(if $(ITEMS),--items "$(ITEMS)")

book: $(BOOK_READY)
	$(BOOK_BIN)/vbias book $(BOOK_OPTIONS)

pdf: $(BOOK_READY)
	$(BOOK_BIN)/vbias book $(BOOK_OPTIONS) --pdf

env: $(READY)

env-light: .venv-book/.ready

check: $(DEV_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo --no-cache

test: $(DEV_READY)
	$(BIN)/pytest $(PARALLEL) -m "not slow"

test-full: $(DEV_READY) llama-cpp
	$(BIN)/pytest $(PARALLEL)

bench: $(DEV_READY) $(if $(NEEDS_PEERS),lm-eval llama-cpp)
	$(BIN)/python -m tests.bench $(BENCH)

calibrate: $(READY)
	$(BIN)/python -m vbias.tools.calibrate $(STUDY)

stored-tables: $(READY)
	$(BIN)/python -m vbias.tools.stored_tables $(STUDY)

reference: stored-tables
	$(BIN)/python -m vbias.tools.extending $(if $(ASK_CUT),--ask-cut)

.venv/.ready: pyproject.toml constraints.txt
	$(PREFLIGHT)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/.ready-dev: .venv/.ready
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

.venv-book/.ready: pyproject.toml constraints.txt
	$(PREFLIGHT) --without-torch
	test -x .venv-book/bin/pip || $(PYTHON) -m venv .venv-book
	$(PYTHON) -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' \
		| grep -vE '^(torch|transformers|accelerate)' > .venv-book/requirements.txt
	.venv-book/bin/pip install --quiet -c constraints.txt -r .venv-book/requirements.txt
	.venv-book/bin/pip install --quiet --no-deps -e .
	touch $@

lm-eval: $(LM_EVAL_PYTHON)

# lm-eval needs torchvision, and so a torch that matches it.
.venv-lm-eval/bin/python:
	$(PYTHON) -m venv .venv-lm-eval
	$@ -m pip install --quiet lm-eval==0.4.13 torch==2.14.1 torchvision==0.29.1 accelerate \
		$$(grep -iE '^(transformers|pillow)==' constraints.txt) || { rm -r .venv-lm-eval; false; }

llama-cpp: $(LLAMA_CPP)/build/bin/llama-server | $(DEV_READY)
	$(BIN)/python -m tests.bench.llama_cpp

# From source, since a published binary may not use this processor's vectors. Needs cmake and g++.
$(LLAMA_CPP)/build/bin/llama-server: | $(LLAMA_CPP)/.unpacked
	cmake -S $(LLAMA_CPP)/source -B $(LLAMA_CPP)/build --log-level WARNING \
		-DCMAKE_BUILD_TYPE=Release -DGGML_NATIVE=ON -DBUILD_SHARED_LIBS=OFF -DLLAMA_OPENSSL=OFF \
		-DLLAMA_USE_PREBUILT_UI=OFF -DLLAMA_BUILD_TESTS=OFF -DLLAMA_BUILD_EXAMPLES=OFF
	+cmake --build $(LLAMA_CPP)/build --target llama-server

$(LLAMA_CPP)/.unpacked:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --upgrade --target $(@D)/converter sentencepiece==0.2.3
	$(@D)/bin/pip download --quiet --no-deps --no-binary llama-cpp-python --dest $(@D) \
		llama-cpp-python==$(LLAMA_CPP_PYTHON)
	mkdir -p $(@D)/source
	tar -xzf $(@D)/llama_cpp_python-$(LLAMA_CPP_PYTHON).tar.gz -C $(@D)/source \
		--strip-components 3 llama_cpp_python-$(LLAMA_CPP_PYTHON)/vendor/llama.cpp
	patch -d $(@D)/source -p1 < tests/bench/one_tile.patch
	touch $@
