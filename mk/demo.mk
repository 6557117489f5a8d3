.PHONY: demo

demo: ## Open the dashboard on a throwaway OpenSearch node with live indices and staged incidents
	@scripts/packages install build demo
	@$(MAKE) $(PARALLEL) all
	@FLINTOP_TEST_URL= BUILD=$(BUILD) demo/run
