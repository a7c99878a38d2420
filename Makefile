PYTHON ?= python3
# An active conda environment made from environment.yml is used as it is.
ifeq ($(CONDA_DEFAULT_ENV),vbias)
BIN := $(CONDA_PREFIX)/bin
else
BIN := .venv/bin
READY := .venv/.ready
DEV_READY := .venv/.ready-dev
endif
export LM_EVAL_PYTHON ?= .venv-lm-eval/bin/python
PARAMS ?= params/default.yaml
OPTIONS = "$(PARAMS)" $(foreach name,$(MODEL),--model "$(name)") $(if $(OUT),--out "$(OUT)")

.PHONY: reproduce book env check test test-full bench stored-tables

reproduce: $(READY)
	$(BIN)/vbias reproduce $(OPTIONS)

book: $(READY)
	$(BIN)/vbias book $(OPTIONS)

env: $(READY)

check: $(DEV_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: $(DEV_READY)
	$(BIN)/pytest -m "not slow"

test-full: $(DEV_READY)
	$(BIN)/pytest

bench: $(DEV_READY) $(LM_EVAL_PYTHON)
	$(BIN)/python -m tests.bench $(BENCH)

stored-tables: $(READY)
	$(BIN)/python -m vbias.recomputed $(STUDY)

.venv/.ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "vbias needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/.ready-dev: .venv/.ready
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

# lm-eval needs torchvision, and so a torch that matches it.
.venv-lm-eval/bin/python:
	$(PYTHON) -m venv .venv-lm-eval
	$@ -m pip install --quiet lm-eval==0.4.13 torch==2.14.1 torchvision==0.29.1 accelerate \
		$$(grep -iE '^(transformers|pillow)==' constraints.txt) || { rm -r .venv-lm-eval; false; }
