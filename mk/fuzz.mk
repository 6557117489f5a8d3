# libFuzzer on the parsers. tests/fuzz/fuzz_NAME.c is a target, and tests/fuzz/seeds/NAME its first inputs.

FUZZ_SECONDS ?= 30
FUZZ_CC ?= clang
ALL_FUZZERS := $(patsubst tests/fuzz/fuzz_%.c,%,$(sort $(wildcard tests/fuzz/fuzz_*.c)))
FUZZERS := $(or $(FUZZ),$(ALL_FUZZERS))

$(call only_known,FUZZ,$(ALL_FUZZERS))

# tests/fuzz/world.c stands in for these.
FUZZ_WRAPPED := clock_now_ms clock_steady_ms clock_sleep_ms command_read_secret transfer_begin \
	aws_exchange_begin
FUZZ_LDFLAGS := $(FUZZ_WRAPPED:%=-Wl,--wrap=%)
FUZZ_SHARED := $(call objects,$(patsubst %,tests/fuzz/%.c,harness printing rows world) \
	tests/support/statement_fields.c) $(patsubst %,$(BUILD)/lib/%.a,async-query tui plugin core)
async-query_SOURCES := $(call sources,plugins/async-query)

$(ALL_FUZZERS:%=$(BUILD)/fuzz_%): $(BUILD)/%: $(BUILD)/obj/tests/fuzz/%.o \
		$(call objects,tests/fuzz/mutator.c) $(FUZZ_SHARED)
	$(call step,LINK) $(CC) -pie $(ALL_LDFLAGS) $(FUZZ_LDFLAGS) -fsanitize=fuzzer $^ $(PROGRAM_LIBS) $(LDLIBS) -o $@

# Without libFuzzer, for `make test`, so that no target can stop building unnoticed.
FUZZ_REPLAYERS := $(ALL_FUZZERS:%=$(BUILD)/tests/fuzz/replay_%)
$(FUZZ_REPLAYERS): $(BUILD)/tests/fuzz/replay_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o \
		$(call objects,tests/fuzz/replay.c) $(FUZZ_SHARED)
	$(call step,LINK) $(CC) -pie $(ALL_LDFLAGS) $(FUZZ_LDFLAGS) $^ $(PROGRAM_LIBS) $(LDLIBS) -o $@

$(BUILD)/tests/unit/test_fuzz_seeds: | $(FUZZ_REPLAYERS)

.PHONY: fuzz
fuzz: ## Fuzz each parser for FUZZ_SECONDS (30; 0 only replays); FUZZ="sql csv" picks some
	@scripts/packages install build
	@CC=$(FUZZ_CC) scripts/packages install fuzz
	@$(MAKE) $(if $(FUZZ),,$(PARALLEL)) BUILD=build/fuzz SANITIZE=1 CC=$(FUZZ_CC) \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link -Wno-unknown-warning-option' $(FUZZERS:%=build/fuzz/fuzz_%)
	@tests/fuzz/run build/fuzz $(FUZZ_SECONDS) $(FUZZERS)
