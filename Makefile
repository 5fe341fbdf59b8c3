PYTHON ?= python3
BIN := .venv/bin
# For the Node.js that the test group brings.
export PATH := $(CURDIR)/$(BIN):$(PATH)
# Or each of the tests' servers and workers would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test firefox lint bench weights detr detr-outputs screenshots browser

run: .venv/app
	$(BIN)/streamlit run app.py $(ARGS)

test: lint browser
	$(BIN)/pytest --numprocesses=logical --maxprocesses=4 --dist=loadgroup --no-loadscope-reorder $(ARGS)

firefox: .venv/test .venv/firefox
	$(BIN)/python -m scripts.browsers firefox
	$(BIN)/pytest tests/firefox/test_both_hosts.py $(ARGS)

lint: .venv/test node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/npm run --silent lint

bench: .venv/bench browser
	$(BIN)/python -m benchmarks $(ARGS)

weights: .venv/app
	$(BIN)/python -m scripts.train_weights

detr: .venv/app
	$(BIN)/python launcher.py --fetch-detr

detr-outputs: .venv/app
	$(BIN)/python -m scripts.store_detr
	$(BIN)/python -m scripts.store_decoder

screenshots: browser
	$(BIN)/python -m scripts.screenshots

browser: .venv/test
	$(BIN)/python -m scripts.browsers chromium

.venv/app: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/test .venv/bench .venv/firefox: pyproject.toml .venv/app
	$(BIN)/python -m pip install --quiet --group $(@F)
	touch $@

node_modules/.package-lock.json: package-lock.json | .venv/test
	$(BIN)/npm ci --silent --no-audit --no-fund
