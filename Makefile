PYTHON ?= python3

.PHONY: run test quick check

run:
	$(PYTHON) run.py

test check:
	$(PYTHON) run.py $@

quick:
	$(PYTHON) run.py test --quick
