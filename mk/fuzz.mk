# libFuzzer on the parsers. tests/fuzz/fuzz_NAME.c is a target, and tests/fuzz/seeds/NAME its first inputs.

FUZZ_SECONDS ?= 30
FUZZ_CC ?= clang
ALL_FUZZERS := $(patsubst tests/fuzz/fuzz_%.c,%,$(sort $(wildcard tests/fuzz/fuzz_*.c)))
FUZZERS := $(or $(FUZZ),$(ALL_FUZZERS))

UNKNOWN_FUZZERS := $(filter-out $(ALL_FUZZERS),$(FUZZERS))
ifneq ($(UNKNOWN_FUZZERS),)
$(error No such fuzz target: $(UNKNOWN_FUZZERS). FUZZ takes $(ALL_FUZZERS))
endif

fuzz_SOURCES := $(filter-out tests/fuzz/fuzz_%,$(wildcard tests/fuzz/*.c)) tests/unit/statement_fields.c

$(ALL_FUZZERS:%=$(BUILD)/fuzz_%): $(BUILD)/%: $(BUILD)/obj/tests/fuzz/%.o \
		$(patsubst %,$(BUILD)/lib/%.a,fuzz plugin core)
	$(call step,LINK) $(CC) -pie $(ALL_LDFLAGS) -fsanitize=fuzzer $^ $(PROGRAM_LIBS) $(LDLIBS) -o $@

.PHONY: fuzz
fuzz: ## Fuzz each parser for FUZZ_SECONDS (30; 0 only replays); FUZZ="sql csv" picks some
	@scripts/packages install build
	@CC=$(FUZZ_CC) scripts/packages install fuzz
	@$(MAKE) $(if $(FUZZ),,$(PARALLEL)) BUILD=build/fuzz SANITIZE=1 CC=$(FUZZ_CC) \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link -Wno-unknown-warning-option' $(FUZZERS:%=build/fuzz/fuzz_%)
	@tests/fuzz/run build/fuzz $(FUZZ_SECONDS) $(FUZZERS)
