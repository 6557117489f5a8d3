# Tests beside real Flint on real PySpark.

.PHONY: interop-flint interop-flint-sql flint-spark

# These also need the SQL plugin, on a node of their own.
FLINT_SQL_TESTS = $(filter flint/test_sql_%,$(FLINT_TESTS))
FLINT_CHOSEN = $(or $(TESTS),$(filter-out $(FLINT_SQL_TESTS),$(FLINT_TESTS)))

flint-spark:
	@tests/flint/prepare '$(FLINT_JAR)' '$(or $(PYSPARK),build/pyspark)' $(BUILD)/tests/flint/spark

interop-flint: flint-spark ## Run the tests on real Flint; needs FLINT_JAR=FILE; TESTS="flint/test_x ..." picks some
	@$(if $(filter flint/test_lake,$(FLINT_CHOSEN)),tests/flint/s3-jars-fetch $(BUILD)/tests/flint/spark/s3)
	@$(MAKE) test-setup
	@$(MAKE) $(PARALLEL) test-programs PROGRAMS='$(FLINT_CHOSEN)'
	@TEST_JOBS=$${TEST_JOBS:-1} TEST_LIMIT=$${TEST_LIMIT:-3600} scripts/run-tests $(FLINT_CHOSEN:%=$(BUILD)/tests/%)

interop-flint-sql: flint-spark ## Run Flint's job through the real SQL plugin; needs FLINT_JAR and SQL_PLUGIN_ZIP
	@test -f '$(SQL_PLUGIN_ZIP)' || { echo "Set SQL_PLUGIN_ZIP to the SQL plugin's zip, version 2.19.1.0." >&2; exit 1; }
	$(call run_interop,$(FLINT_SQL_TESTS))
