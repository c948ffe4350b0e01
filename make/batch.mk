DEBATES ?= 10000

.PHONY: bench-batch

bench-batch: setup
	$(BIN)/python benchmarks/batch_memory.py $(DEBATES)
