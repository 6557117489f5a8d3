.PHONY: pyspark

pyspark: $(PLUGIN_DATA) ## Run the Spark driver on real PySpark; PYSPARK=DIR names a conda environment that has it
	@tests/pyspark/check $(abspath $(or $(PYSPARK),build/pyspark)) $(abspath $(BUILD))/plugins/flintop_driver.py
