CLIS ?= build/clis
# pi and the MCP Inspector need Node 22, so the folder gets its own. Without @latest, npm would
# pick an older pi to suit the system's Node.
CLI_PACKAGES ?= @anthropic-ai/claude-code@latest @openai/codex@latest \
	@earendil-works/pi-coding-agent@latest @modelcontextprotocol/inspector@2.12 node@22
CLI_CHECKS ?= tests/plugins/runtimes/agents/real_clis tests/plugins/mcp/real_clients

.PHONY: test-clis

# Linux only: the CLIs run in a network namespace that has nothing but loopback.
test-clis: setup $(CLIS)/.installed
	PROTORUN_TEST_CLIS="$(abspath $(CLIS))/node_modules/.bin" PATH="$$PATH:/usr/sbin:/sbin" \
	unshare --map-root-user --net sh -c 'ip link set lo up && exec "$$@"' sh \
	$(BIN)/pytest -o 'python_files=check_*.py' $(CLI_CHECKS) $(PYTEST_ARGS)

$(CLIS)/.installed: make/clis.mk
	npm install --prefix "$(CLIS)" --no-package-lock --no-audit --no-fund $(CLI_PACKAGES)
	touch $@
