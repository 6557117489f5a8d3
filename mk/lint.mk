.PHONY: lint format

lint: ## Check format, static analysis and dependency directions; FILES="..." picks some
	@scripts/packages install build lint
	@scripts/lint $(FILES) -- $(LANGUAGE) $(PROGRAM_INCLUDES) -Iplugins \
		'-DSOURCE_ROOT="."' '-DBUILD_ROOT="build"'

format: ## Format the C files; FILES="..." picks some
	@scripts/lint --format $(FILES)
