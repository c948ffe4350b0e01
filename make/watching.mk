.PHONY: bench-watching

bench-watching: setup
	$(BIN)/python benchmarks/watching.py $(BENCH_ARGS)
