# What the fault tests need beyond the program.

# flintop with conditional writes switched off, to show that the checks notice. It is never installed.
UNCONDITIONAL := $(BUILD)/flintop-unconditional
FULL_DISK := $(BUILD)/tests/preload/full_disk.so

$(BUILD)/obj/unconditional/log.o: core/store/log.c $(BUILD)/obj/core/store/log.o
	$(call step,CC) $(CCACHE) $(CC) $(OBJECT_FLAGS) $(ALL_CFLAGS) -DFLINTOP_TEST_UNCONDITIONAL -c $< -o $@

# The object comes before the archive, whose own log.o is then not needed.
$(UNCONDITIONAL): $(call objects,tui/main.c) $(BUILD)/obj/unconditional/log.o $(BUILD)/lib/tui.a $(BUILD)/lib/core.a
	$(call step,LINK) $(CC) -pie $(ALL_LDFLAGS) $^ $(PROGRAM_LIBS) $(LDLIBS) -o $@

# Without sanitizers: it sits beneath them, in place of the C library.
$(BUILD)/tests/preload/%.so: tests/preload/%.c
	$(call step,CC) $(CC) $(LANGUAGE) $(WARNINGS) -O1 -fPIC -shared $< -o $@

$(BUILD)/tests/faults/test_checks: | $(UNCONDITIONAL)
$(BUILD)/tests/faults/test_damage $(BUILD)/tests/integration/test_advice_doctor: | $(FULL_DISK)
$(BUILD)/tests/integration/test_clock_skew: | $(BUILD)/tests/preload/wrong_clock.so
$(BUILD)/tests/integration/test_serve_trouble: | $(FULL_DISK)
