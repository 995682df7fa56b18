# make run [DATA=file]   set up, train and serve the sample shop, or a file of yours
# make test              run the tests
# make lint              check style, types and the import layers
# make up                start the API, Redis and a trainer with Docker Compose
# make images            build both images, and train and serve in them; ENGINE=buildah needs no Docker

PYTHON ?= python3
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
ENGINE ?= docker

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt

.PHONY: run test lint up images
.DELETE_ON_ERROR:

run: .venv/has-train
	@$(BIN)/rgnn demo $${DATA:+"$$DATA"} $(OPTIONS)

# Many tests wait for servers, so a third process keeps two cores busy.
test: .venv/has-dev
	$(BIN)/python -m pytest --numprocesses 3 --dist loadfile $(OPTIONS)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

up: .env
	docker compose up --build --wait
	@echo "Serving on http://$$(docker compose port api 8000); the API key is in .env"

images:
	$(PYTHON) -m tests.images --engine $(ENGINE) $${DATA:+--data "$$DATA"} \
	$${BASE_IMAGE:+--build-arg "BASE_IMAGE=$$BASE_IMAGE"} \
	$${BUILD_IMAGE:+--build-arg "BUILD_IMAGE=$$BUILD_IMAGE"} \
	--build-arg TORCH_INDEX=$(TORCH_INDEX) $(OPTIONS)

.env:
	@secret() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }; umask 077; \
	printf 'RGNN_API_KEY=%s\nREDIS_PASSWORD=%s\n' "$$(secret)" "$$(secret)" > $@

# On Linux the default torch brings gigabytes of CUDA. So a wheel that pip finds locally comes
# first, then PyTorch's CPU build; failing both, the last step installs the default.
.venv/has-train: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	{ echo "rgnn needs Python 3.11 or later; name one, as in make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	@echo "Installing torch and the rest; the first time takes a few minutes"
	@$(INSTALL) --quiet --no-deps --no-index torch 2>/dev/null || \
	$(INSTALL) --no-deps --retries 1 --index-url $(TORCH_INDEX) torch || true
	$(INSTALL) --quiet --editable '.[train]'
	@touch $@

.venv/has-dev: .venv/has-train
	$(INSTALL) --quiet --editable '.[train,cluster,dev]'
	@touch $@
