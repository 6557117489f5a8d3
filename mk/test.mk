# Tests, fault runs and benchmarks. CONTRIBUTING.md says where each kind of file goes.

SUITES := unit integration screen faults
# $(call tests_in,SUITES): test names such as unit/test_interval.
tests_in = $(patsubst tests/%.c,%,$(sort $(wildcard $(1:%=tests/%/test_*.c))))
ALL_TESTS := $(foreach suite,$(SUITES),$(call tests_in,$(suite)))
INTEROP_TESTS := $(call tests_in,interop)
FLINT_TESTS := $(call tests_in,flint)
ALL_BENCHES := $(patsubst tests/%.c,%,$(sort $(wildcard tests/bench/bench_*.c)))
PROGRAM_NAMES := $(ALL_TESTS) $(ALL_BENCHES) $(INTEROP_TESTS) $(FLINT_TESTS)

support_SOURCES := $(call sources,tests/support)
$(foreach suite,$(SUITES) bench interop flint,$(eval $(suite)_SOURCES := \
	$(filter-out $(patsubst %,tests/%.c,$(PROGRAM_NAMES)),$(call sources,tests/$(suite)))))

TEST_ARCHIVES := $(patsubst %,$(BUILD)/lib/%.a,support tui core plugin)
# A suite may use the helpers of another.
integration_ARCHIVES := $(BUILD)/lib/screen.a
bench_ARCHIVES := $(patsubst %,$(BUILD)/lib/%.a,faults integration)
interop_ARCHIVES := $(BUILD)/lib/integration.a
flint_ARCHIVES := $(patsubst %,$(BUILD)/lib/%.a,interop screen integration)
TEST_LIBS := -lcmocka -lvterm -lutil $(PROGRAM_LIBS)
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
TEST_PLUGINS := $(patsubst %.c,$(BUILD)/%.so,$(wildcard tests/plugins/*.c))
# What tests other than unit tests run or load.
TEST_RUNTIME := all $(TEST_TOOLS) $(TEST_PLUGINS)

$(BUILD)/obj/tests/%.o: OBJECT_FLAGS = $(PROGRAM_INCLUDES) -Iplugins -fPIE
$(BUILD)/obj/tests/plugins/%.o: OBJECT_FLAGS = $(PLUGIN_INCLUDES) -fPIC -fvisibility=hidden
$(BUILD)/obj/tests/support/files.o: OBJECT_FLAGS += \
	'-DSOURCE_ROOT="$(CURDIR)"' '-DBUILD_ROOT="$(abspath $(BUILD))"'

$(addprefix $(BUILD)/tests/,$(PROGRAM_NAMES)): $(BUILD)/tests/%: $(BUILD)/obj/tests/%.o \
		$(BUILD)/lib/$$(*D).a $$($$(*D)_ARCHIVES) $(TEST_ARCHIVES)
	$(call step,LINK) $(CC) -pie $(ALL_LDFLAGS) $^ $(TEST_LIBS) $(LDLIBS) -o $@

$(TEST_TOOLS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/lib/support.a $(BUILD)/lib/core.a
	$(call step,LINK) $(CC) -pie $(ALL_LDFLAGS) $^ $(TEST_LIBS) $(LDLIBS) -o $@

# Without -z defs: a test plugin may lack a symbol on purpose.
$(TEST_PLUGINS): $(BUILD)/%.so: $(BUILD)/obj/%.o
	$(call step,LINK) $(CC) -shared $(ALL_LDFLAGS) $^ $(PLUGIN_LIBS) $(LDLIBS) -o $@

.PHONY: test faults bench test-setup test-programs

# Builds the programs that PROGRAMS names, in this make's variant, and what they need to run.
test-programs: $(PROGRAMS:%=$(BUILD)/tests/%) $(THEMES) $(if $(filter-out unit/%,$(PROGRAMS)),$(TEST_RUNTIME))
	@:

test-setup:
	@scripts/packages install build test

ifeq ($(SANITIZE),0)
PLAIN_TESTS := $(or $(TESTS),$(ALL_TESTS))
else
SANITIZED_TESTS := $(or $(TESTS),$(ALL_TESTS))
PLAIN_TESTS := $(if $(SANITIZE)$(TESTS),,$(call tests_in,unit screen))
endif

$(call only_known,TESTS,$(ALL_TESTS) $(INTEROP_TESTS) $(FLINT_TESTS))
$(call only_known,BENCH,$(ALL_BENCHES:bench/bench_%=%))

# A whole suite is built on every core, unless the caller chose a number of jobs.
PARALLEL = $(if $(TESTS)$(BENCH)$(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

test: test-setup ## Run the tests; TESTS="unit/test_x ..." picks some, SANITIZE=0 or 1 one build
	@$(if $(SANITIZED_TESTS),$(MAKE) $(PARALLEL) SANITIZE=1 test-programs PROGRAMS='$(SANITIZED_TESTS)')
	@$(if $(PLAIN_TESTS),$(MAKE) $(PARALLEL) SANITIZE=0 test-programs PROGRAMS='$(PLAIN_TESTS)')
	@scripts/run-tests $(SANITIZED_TESTS:%=build/sanitize/tests/%) $(PLAIN_TESTS:%=build/tests/%)

FAULT_TESTS := $(or $(TESTS),$(call tests_in,faults))
faults: test-setup ## Run the fault tests in full; SANITIZE=1 for the sanitizer build
	@$(MAKE) $(PARALLEL) test-programs PROGRAMS='$(FAULT_TESTS)'
	@scripts/run-tests --faults $(FAULT_TESTS:%=$(BUILD)/tests/%)

BENCHES := $(if $(BENCH),$(addprefix bench/bench_,$(BENCH)),$(ALL_BENCHES))
bench: test-setup ## Run the benchmarks, each on a fresh node; BENCH=name picks one
	@$(MAKE) $(PARALLEL) SANITIZE=0 test-programs PROGRAMS='$(BENCHES)'
	@scripts/run-benchmarks $(BENCHES:%=build/tests/%)
