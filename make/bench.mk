BENCH ?= build/bench
BENCH_ARGS ?=

.PHONY: bench bench-tokens bench-setup

bench: bench-setup
	$(BENCH)/floor/bin/python benchmarks/speed/measure.py $(BENCH) $(BENCH_ARGS)

bench-tokens: setup $(BENCH)/tokenizers/.installed
	PYTHONPATH=$(BENCH)/tokenizers $(BIN)/python benchmarks/speed/tokens.py $(BENCH_ARGS)

# As a user has it: a wheel, with its bytecode. It is built afresh for every measurement.
bench-setup: $(BENCH)/protorun/.installed $(BENCH)/floor/.installed $(BENCH)/langgraph/.installed
	$(BENCH)/protorun/bin/pip install --quiet --force-reinstall --no-deps .

$(BENCH)/protorun/.installed: PACKAGES = .
$(BENCH)/protorun/.installed: pyproject.toml
# Alone, since httpx imports rich and click wherever it finds them.
$(BENCH)/floor/.installed: PACKAGES = httpx sniffio
$(BENCH)/langgraph/.installed: PACKAGES = langgraph langgraph-checkpoint-sqlite langchain-openai

$(BENCH)/protorun/.installed $(BENCH)/floor/.installed $(BENCH)/langgraph/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet $(PACKAGES)
	touch $@

$(BENCH)/tokenizers/.installed:
	$(BIN)/pip install --quiet --no-deps --target $(@D) 'tokenizers>=0.20,<1'
	touch $@
