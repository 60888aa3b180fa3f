# `make run` and `make test` do their own set-up. They need Python 3.11 or newer and Node.js 20.19 or newer.
PYTHON ?= python3
BIN := .venv/bin
ENVIRONMENT := .venv/.installed
MODULES := frontend/node_modules/.package-lock.json
PAGES := backend/foldlens/server/pages/index.html
SCHEMA := frontend/src/api/schema.d.ts
BUNDLED := backend/foldlens/bundled

.PHONY: run test test-quick lint pages installed atlas heads studies benchmarks lock
.DELETE_ON_ERROR:

run: $(ENVIRONMENT) $(PAGES)
	$(BIN)/foldlens serve $(ARGS)

test: $(ENVIRONMENT) $(PAGES)
	$(BIN)/python -m tests.programs
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)
	cd frontend && npm test

# Leaves out the tests that tests/slow.py describes, so it needs no model download, browser or database server.
test-quick: $(ENVIRONMENT) $(MODULES)
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -m "not slow" $(ARGS)
	cd frontend && npm test

lint: $(ENVIRONMENT) $(SCHEMA)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache
	cd frontend && npm run typecheck && npm run lint && npm run format:check

pages: $(PAGES)

# Installs a wheel into a new environment, and uses it there. ARGS may name a git URL instead.
installed: $(ENVIRONMENT)
	$(BIN)/python -m tests.install $(ARGS)

# Rebuilds the bundled atlas's first eleven dictionaries and 525 proteins, without a language model's labels.
# The old atlas stays until the new one is whole.
DATA ?= ../shared/data
WORK := .venv/bundling
atlas: $(ENVIRONMENT)
	$(BIN)/foldlens build corpus/fitted.fasta -o $(WORK)/fitted --model sapling --examples 4 --edge-minutes 600 \
		--features 512 --lm-features 2048 --pair-features 512 \
		--reference $(DATA)/annotations/proteins.parquet --reference $(DATA)/structures/train.parquet \
		--reference-length 220 --reference-structures 600
	$(BIN)/foldlens build corpus/fitted.fasta corpus/fitted.gff corpus/well-known.fasta corpus/enzymes.tsv \
		-o $(WORK)/atlas --dictionaries $(WORK)/fitted --examples 4
	rm -rf $(BUNDLED)/atlas
	mv $(WORK)/atlas $(BUNDLED)/atlas

# Grows that atlas: more proteins, the dictionary at lm.24, and the heads that read it.
REFERENCE_RESIDUES := 2900000
REFERENCE := $(WORK)/reference/proteins.parquet
heads: $(ENVIRONMENT)
	$(BIN)/python corpus/reference.py $(DATA) $(WORK)/reference $(REFERENCE_RESIDUES)
	$(BIN)/foldlens add-proteins bundled corpus/human.fasta -o $(WORK)/grown
	$(BIN)/foldlens add-tap $(WORK)/grown lm.24 --features 8192 --keep-states -o $(WORK)/refitted --fit-on $(REFERENCE) \
		$(addprefix --fit-on corpus/,fitted.fasta well-known.fasta enzymes.tsv human.fasta)
	$(BIN)/foldlens refit $(WORK)/refitted --seed 1 --reference $(REFERENCE) \
		--domains $(DATA)/annotations/broad/pfam_domains.parquet
	rm -rf $(BUNDLED)/atlas $(WORK)/refitted/.lock
	mv $(WORK)/refitted $(BUNDLED)/atlas

studies: $(ENVIRONMENT)
	$(BIN)/python corpus/study_inputs.py $(DATA) $(WORK)
	$(BIN)/foldlens study bundled -o $(WORK)/studied --proteins 450 --max-length 300 \
		--reference $(DATA)/annotations/proteins.parquet --reference $(DATA)/structures/train.parquet \
		--structures $(WORK)/pdb.parquet --annotated $(WORK)/swiss-prot.parquet --panel $(WORK)/m-csa.csv \
		--variants $(WORK)/clinvar.csv --scans $(WORK)/proteingym.csv --classes $(WORK)/classes.csv
	rm -rf $(BUNDLED)/atlas $(WORK)/studied/.lock
	mv $(WORK)/studied $(BUNDLED)/atlas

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

$(SCHEMA): $(ENVIRONMENT) $(MODULES) $(wildcard backend/foldlens/*.py backend/foldlens/*/*.py backend/foldlens/server/routes/*.py)
	$(BIN)/python -c 'import json, foldlens.server.app as app; print(json.dumps(app.api_only().openapi()))' > frontend/openapi.json
	cd frontend && npm run types
