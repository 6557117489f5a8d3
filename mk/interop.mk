# Tests on OpenSearch with its real plugins. Each program starts a node of its own.

.PHONY: interop interop-sql

# No registry has the SQL plugin, so the programs that need it have a target of their own.
SQL_TESTS = $(filter interop/test_sql_%,$(INTEROP_TESTS))

# $(call run_interop,DEFAULT_TESTS)
define run_interop
	@scripts/packages install build test interop
	@scripts/opensearch-fetch >/dev/null
	@scripts/opensearch-plugin-fetch >/dev/null
	@+$(MAKE) $(PARALLEL) test-programs PROGRAMS='$(call interop_chosen,$1)'
	@SQL_PLUGIN_ZIP='$(abspath $(SQL_PLUGIN_ZIP))' \
		scripts/run-tests --interop $(addprefix $(BUILD)/tests/,$(call interop_chosen,$1))
endef
interop_chosen = $(or $(filter interop/%,$(TESTS)),$1)

interop: ## Run the tests on OpenSearch's real plugins; TESTS="interop/test_x ..." picks some
	$(call run_interop,$(filter-out $(SQL_TESTS),$(INTEROP_TESTS)))

interop-sql: ## Run the tests on the real SQL plugin; needs SQL_PLUGIN_ZIP=FILE and a JDK
	@test -f '$(SQL_PLUGIN_ZIP)' || { echo "Set SQL_PLUGIN_ZIP to the SQL plugin's zip, version 2.19.1.0." >&2; exit 1; }
	$(call run_interop,$(SQL_TESTS))
