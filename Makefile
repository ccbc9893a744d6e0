PYTHON ?= python3

.PHONY: run test check

run:
	$(PYTHON) run.py

test check:
	$(PYTHON) run.py $@
