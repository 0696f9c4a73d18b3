BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test lint install docs constraints

demo: $(INSTALLED)
	@$(BIN)/feedwarden demo

test: $(INSTALLED)
	$(BIN)/feedwarden fetch
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(INSTALLED)

docs: $(INSTALLED)
	$(BIN)/feedwarden settings > docs/settings.md
	for record in post decision alert dead-letter; do \
	    $(BIN)/feedwarden schema $$record > docs/schemas/$$record.json; done

constraints: .tools/bin/uv
	.tools/bin/uv pip compile --quiet --universal --python-version 3.11 --extra dev \
	    --no-header --no-annotate --output-file constraints.txt pyproject.toml

.tools/bin/uv:
	@python3 -m pip install --quiet --disable-pip-version-check --target .tools uv >&2

# Triton's wheel needs numpy 1, which stops at Python 3.12. uv fetches a Python if none fits.
$(INSTALLED): pyproject.toml constraints.txt | .tools/bin/uv
	@test -x $(BIN)/python || .tools/bin/uv venv --seed --python '>=3.11,<3.13' .venv
	@.tools/bin/uv pip install --python .venv --constraints constraints.txt --editable '.[dev]'
	@touch $@
