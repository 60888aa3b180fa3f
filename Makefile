# `make run` and `make test` do their own set-up. They need Python 3.11 or newer and Node.js 20.19 or newer.
PYTHON ?= python3
BIN := .venv/bin
ENVIRONMENT := .venv/.installed
MODULES := frontend/node_modules/.package-lock.json
PAGES := backend/foldlens/api/pages/index.html
SCHEMA := frontend/src/api/schema.d.ts
BUNDLED := backend/foldlens/bundled

.PHONY: run test lint pages atlas benchmarks lock
.DELETE_ON_ERROR:

run: $(ENVIRONMENT) $(PAGES)
	$(BIN)/foldlens serve $(ARGS)

test: $(ENVIRONMENT) $(PAGES)
	$(BIN)/python -m tests.programs
	$(BIN)/pytest $(ARGS)

lint: $(ENVIRONMENT) $(SCHEMA)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache
	cd frontend && npm run typecheck && npm run lint

pages: $(PAGES)

# Rebuilds the bundled atlas. The old one stays until the new one is whole.
DATA ?= ../shared/data
atlas: $(ENVIRONMENT)
	$(BIN)/foldlens build $(BUNDLED)/corpus.fasta -o .venv/atlas --model sapling --examples 4 --edge-minutes 180 \
		--features 512 --lm-features 2048 --pair-features 512 \
		--reference $(DATA)/annotations/proteins.parquet --reference $(DATA)/structures/train.parquet \
		--reference-length 220 --reference-structures 600
	rm -rf $(BUNDLED)/atlas
	mv .venv/atlas $(BUNDLED)/atlas

benchmarks: $(ENVIRONMENT)
	$(BIN)/python -m benchmarks $(ARGS)

# Records the versions now installed.
lock:
	$(BIN)/pip list --format freeze --exclude-editable --exclude pip --exclude setuptools | sed -E 's/^torch=.*/torch==2.13.0/' > requirements.lock

$(ENVIRONMENT): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	touch $@

$(MODULES): frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund

$(PAGES): $(MODULES) frontend/index.html frontend/vite.config.ts $(filter-out $(SCHEMA),$(shell find frontend/src -type f))
	cd frontend && npm run build

$(SCHEMA): $(ENVIRONMENT) $(MODULES) $(wildcard backend/foldlens/api/*.py backend/foldlens/results/*.py backend/foldlens/atlas/*.py)
	$(BIN)/python -c 'import json, foldlens.api.app as app; print(json.dumps(app.api_only().openapi()))' > frontend/openapi.json
	cd frontend && npm run types
