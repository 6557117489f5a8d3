# Tests on OpenSearch with its real plugins. Each program starts a node of its own.

.PHONY: interop

INTEROP_RUN = $(or $(filter interop/%,$(TESTS)),$(INTEROP_TESTS))
interop: ## Run the tests on OpenSearch's real plugins; TESTS="interop/test_x ..." picks some
	@scripts/packages install build test interop
	@scripts/opensearch-fetch >/dev/null
	@scripts/opensearch-plugin-fetch >/dev/null
	@$(MAKE) $(PARALLEL) test-programs PROGRAMS='$(INTEROP_RUN)'
	@scripts/run-tests --interop $(INTEROP_RUN:%=$(BUILD)/tests/%)
