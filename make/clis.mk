CLIS ?= build/clis
# pi needs Node 22, so the folder gets its own. Without @latest, npm would pick an older pi
# to suit the system's Node.
CLI_PACKAGES ?= @anthropic-ai/claude-code@latest @openai/codex@latest \
	@earendil-works/pi-coding-agent@latest node@22

.PHONY: test-clis

# Linux only: the CLIs run in a network namespace that has nothing but loopback.
test-clis: setup $(CLIS)/.installed
	PROTORUN_TEST_CLIS="$(abspath $(CLIS))/node_modules/.bin" PATH="$$PATH:/usr/sbin:/sbin" \
	unshare --map-root-user --net sh -c 'ip link set lo up && exec "$$@"' sh \
	$(BIN)/pytest -o 'python_files=check_*.py' tests/plugins/runtimes/agents/real_clis $(PYTEST_ARGS)

$(CLIS)/.installed:
	npm install --prefix "$(CLIS)" --no-package-lock --no-audit --no-fund $(CLI_PACKAGES)
	touch $@
