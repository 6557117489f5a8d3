# Builds build/flintop with its plugins and themes. `make help` lists the other targets, which live in mk/.
# Sources are found by folder, so a new file needs no entry here.

VERSION := 0.2.0

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDEXPANSION:
.DEFAULT_GOAL := all

ifeq ($(SANITIZE),1)
BUILD ?= build/sanitize
CFLAGS ?= -O1 -g
VARIANT_CFLAGS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# As two shared libraries, gcc's runtimes disagree on where reports go and UBSan ignores log_path. Linked into
# the program they are one, and plugins find them there.
VARIANT_LDFLAGS := $(if $(findstring clang,$(CC)),,-static-libasan -static-libubsan) \
	'-Wl,--export-dynamic-symbol=__*san_*'
else
BUILD ?= build
CFLAGS ?= -O2 -g
VARIANT_CFLAGS := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection
PLUGIN_LDFLAGS := -Wl,-z,defs
endif

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes \
	-Wmissing-prototypes -Wold-style-definition -Wpointer-arith -Wundef -Wvla -Wwrite-strings \
	-Werror=implicit-function-declaration -Werror=unused-result $(if $(CI)$(filter 1,$(WERROR)),-Werror)
# Cutting a message to fit its buffer is what snprintf is used for.
WARNINGS += $(if $(findstring clang,$(CC)),,-Wno-format-truncation)
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -DNCURSES_WIDECHAR=1 -DFLINTOP_VERSION='"$(VERSION)"'
PROGRAM_INCLUDES := -I. -Iplugins/include
PLUGIN_INCLUDES := -I. -Iplugins/include -Iplugins

ALL_CFLAGS := $(LANGUAGE) $(WARNINGS) -pthread $(VARIANT_CFLAGS) '-ffile-prefix-map=$(CURDIR)=.' \
	$(CPPFLAGS) $(CFLAGS)
ALL_LDFLAGS := -pthread $(VARIANT_CFLAGS) $(VARIANT_LDFLAGS) $(CFLAGS) -Wl,--as-needed,-z,relro,-z,now \
	$(LDFLAGS)
PLUGIN_LIBS := -lcurl -lexpat -ljansson -lcrypto -larchive -lz -lxxhash -lm
PROGRAM_LIBS := -lncursesw -ltinfo -lmicrohttpd -ldl $(PLUGIN_LIBS)
CCACHE ?= $(shell command -v ccache)

# $(call sources,FOLDERS): the C files in and under them. $(call objects,SOURCES): their object files.
sources = $(sort $(foreach d,$1,$(wildcard $d/*.c) $(call sources,$(patsubst %/.,%,$(wildcard $d/*/.)))))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)
# $(call step,WORD) starts a recipe line: it prints one short line, or with V=1 the command.
step = @mkdir -p $(@D); $(if $(filter 1,$(V)),set -x;,printf '  %-5s %s\n' $1 $@;)
# $(call remember,TEXT) rewrites the target only when TEXT changes, so that rules can depend on a value.
remember = @mkdir -p $(@D); text='$(subst ','\'',$1)'; \
	[ -f $@ ] && [ "$$text" = "$$(cat $@)" ] || printf '%s\n' "$$text" >$@
# $(call only_known,VARIABLE,NAMES) stops make if the variable holds a word that is not one of the names.
only_known = $(if $(filter-out $2,$($1)),$(error No such name in $1: $(filter-out $2,$($1)). It takes $2))

# The folders of core that the bundled plugins link too. scripts/check-dependencies has the same list.
SHARED_FOLDERS := core/base core/aws core/storage

# The archive $(BUILD)/lib/NAME.a is made of NAME_SOURCES.
core_SOURCES := $(call sources,core)
tui_SOURCES := $(filter-out tui/main.c,$(call sources,tui))
plugin_SOURCES := $(call sources,$(SHARED_FOLDERS) plugins/lib plugins/command)

PLUGIN_NAMES := $(filter-out include lib command example,\
	$(sort $(patsubst plugins/%/,%,$(dir $(wildcard plugins/*/*.c)))))
PLUGIN_DATA_SOURCES := $(filter-out %.c %.h %/__pycache__,$(wildcard $(PLUGIN_NAMES:%=plugins/%/*)))

PROGRAM := $(BUILD)/flintop
PLUGINS := $(PLUGIN_NAMES:%=$(BUILD)/plugins/%.so)
PLUGIN_DATA := $(addprefix $(BUILD)/plugins/,$(notdir $(PLUGIN_DATA_SOURCES)))
THEMES := $(addprefix $(BUILD)/,$(wildcard themes/*))

.PHONY: all clean help FORCE
all: $(PROGRAM) $(PLUGINS) $(PLUGIN_DATA) $(THEMES) ## Build the program, its plugins and themes

clean: ## Remove everything that was built
	rm -rf build

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' Makefile mk/*.mk | awk -F'|' '{ printf "  %-12s %s\n", $$1, $$2 }'

$(BUILD)/obj/flags: FORCE
	$(call remember,$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) $(SHARED_FOLDERS))

$(BUILD)/obj/libraries-found: scripts/packages.txt
	@CC='$(CC) $(CPPFLAGS)' scripts/packages check build
	@mkdir -p $(@D) && touch $@

OBJECT_FLAGS = $(PROGRAM_INCLUDES) -fPIE
$(foreach folder,$(SHARED_FOLDERS),$(BUILD)/obj/$(folder)/%.o): OBJECT_FLAGS = $(PROGRAM_INCLUDES) -fPIC -fvisibility=hidden
$(BUILD)/obj/plugins/%.o: OBJECT_FLAGS = $(PLUGIN_INCLUDES) -fPIC -fvisibility=hidden

$(BUILD)/obj/%.o: %.c $(BUILD)/obj/flags | $(BUILD)/obj/libraries-found
	$(call step,CC) $(CCACHE) $(CC) $(OBJECT_FLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

# The list of members is a prerequisite, so that a deleted source leaves its archive.
$(BUILD)/lib/%.members: FORCE
	$(call remember,$($*_SOURCES))

$(BUILD)/lib/%.a: $(BUILD)/lib/%.members $$(call objects,$$($$*_SOURCES))
	$(call step,AR) rm -f $@ && $(AR) qc $@ $(filter %.o,$^) && $(AR) s $@

$(PROGRAM): $(call objects,tui/main.c) $(BUILD)/lib/tui.a $(BUILD)/lib/core.a
	$(call step,LINK) $(CC) -pie $(ALL_LDFLAGS) $^ $(PROGRAM_LIBS) $(LDLIBS) -o $@

$(PLUGINS): $(BUILD)/plugins/%.so: $$(call objects,$$(call sources,plugins/$$*)) $(BUILD)/lib/plugin.a
	$(call step,LINK) $(CC) -shared $(PLUGIN_LDFLAGS) $(ALL_LDFLAGS) $^ $(PLUGIN_LIBS) $(LDLIBS) -o $@

$(PLUGIN_DATA): $$(filter $$(addprefix %/,$$(@F)),$(PLUGIN_DATA_SOURCES))
	$(call step,COPY) cp $< $@

$(THEMES): $(BUILD)/%: %
	$(call step,COPY) cp $< $@

include $(sort $(wildcard mk/*.mk))

# Keeps make from deleting objects and archives as intermediate files.
ALL_OBJECTS := $(call objects,$(call sources,core tui plugins packaging tests))
$(ALL_OBJECTS):
.PRECIOUS: $(BUILD)/lib/%.members $(BUILD)/lib/%.a
-include $(wildcard $(ALL_OBJECTS:.o=.d))
