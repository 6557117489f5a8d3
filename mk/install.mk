# Installing and packaging. The program finds plugins and themes relative to itself, so only PREFIX can move.

PREFIX ?= /usr/local
MANUALS := $(notdir $(wildcard packaging/man/*))
HEADER := plugins/include/flintop/plugin.h
# The pages and what they link to. They keep their paths, so that the links hold.
DOCUMENTS := $(wildcard *.md docs/*.* plugins/example/*.c) LICENSE packaging/alerts.yml \
	tests/releases/README.md $(HEADER)
DIST_NAME := flintop-$(VERSION)

# Each word is SOURCE:DESTINATION, the destination under PREFIX.
# $(call into,FOLDER,FILES) gives those words for files that keep their names.
into = $(foreach file,$2,$(file):$1/$(notdir $(file)))
INSTALLED_PROGRAMS := $(call into,bin,$(PROGRAM))
INSTALLED_FILES := $(call into,lib/flintop/plugins,$(PLUGINS) $(PLUGIN_DATA)) \
	$(call into,share/flintop/themes,$(THEMES)) \
	$(call into,include/flintop,$(HEADER)) \
	$(foreach file,$(DOCUMENTS),$(file):share/doc/flintop/$(file)) \
	$(BUILD)/packaging/flintop.bash:share/bash-completion/completions/flintop
# These have @PREFIX@ and @VERSION@ filled in.
INSTALLED_TEMPLATES := packaging/flintop.pc:lib/pkgconfig/flintop.pc \
	$(call into,share/systemd/user,$(wildcard packaging/*.service)) \
	$(foreach page,$(MANUALS),$(BUILD)/packaging/man/$(page):share/man/man$(subst .,,$(suffix $(page)))/$(page))

# The unit names the program by PREFIX, and a "~" that no shell has expanded would become a folder of that name.
ifneq ($(filter install uninstall,$(MAKECMDGOALS)),)
ifneq ($(filter-out /%,$(firstword $(PREFIX))),)
$(error PREFIX must be an absolute path, such as $(HOME)/.local, not '$(PREFIX)')
endif
endif
PREFIX_FOR_SED = $(subst &,\&,$(subst |,\|,$(PREFIX)))

# $(call each_installed,WORDS,COMMANDS) runs the shell commands with $from and $to set.
each_installed = @set -e; for pair in $1; do from=$${pair%:*} to="$(DESTDIR)$(PREFIX)/$${pair\#*:}"; $2; done

# The lists of commands, flags and settings in these come from the program's tables.
FILLED := $(addprefix $(BUILD)/packaging/,flintop.bash $(MANUALS:%=man/%))
all: $(FILLED)

$(BUILD)/packaging/fill: $(call objects,packaging/fill.c) $(BUILD)/lib/tui.a $(BUILD)/lib/core.a
	$(call step,LINK) $(CC) -pie $(ALL_LDFLAGS) $^ $(PROGRAM_LIBS) $(LDLIBS) -o $@

$(FILLED): $(BUILD)/%: % $(BUILD)/packaging/fill
	$(call step,FILL) $(BUILD)/packaging/fill <$< >$@

.PHONY: install uninstall dist deb distcheck

install: all ## Install under PREFIX (/usr/local), staged in DESTDIR if that is set
	$(call each_installed,$(INSTALLED_PROGRAMS),install -D -m 755 "$$from" "$$to")
	$(call each_installed,$(INSTALLED_FILES),install -D -m 644 "$$from" "$$to")
	$(call each_installed,$(INSTALLED_TEMPLATES),install -D -m 644 "$$from" "$$to"; \
		sed -i -e 's|@PREFIX@|$(PREFIX_FOR_SED)|g' -e 's|@VERSION@|$(VERSION)|g' "$$to")
	@echo "Installed $(DESTDIR)$(PREFIX)/bin/flintop"

# A folder that holds someone's own plugin or theme stays.
uninstall: ## Remove what install placed
	$(call each_installed,$(INSTALLED_PROGRAMS) $(INSTALLED_FILES) $(INSTALLED_TEMPLATES),rm -f "$$to")
	@for folder in lib/flintop share/flintop include/flintop share/doc/flintop; do \
		folder="$(DESTDIR)$(PREFIX)/$$folder"; [ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; \
	done

PACKAGE_DIR ?= build

dist: ## Make a source tarball of the committed tree, in build/
	@scripts/packages check dist
	@mkdir -p '$(PACKAGE_DIR)'
	git archive --prefix=$(DIST_NAME)/ --output='$(PACKAGE_DIR)/$(DIST_NAME).tar.gz' HEAD

deb: all ## Make a Debian package, in build/
	@scripts/packages check deb
	@MAKE='$(MAKE)' packaging/make-deb $(VERSION) '$(PACKAGE_DIR)'

distcheck: ## Build and install from the tarball and from a clone, and run the result
	@FLINTOP_TEST_REBUILD=1 TEST_LIMIT=1800 $(MAKE) test SANITIZE=0 TESTS=integration/test_install
