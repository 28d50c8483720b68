EMACS ?= emacs
CARGO ?= cargo
CARGO_TARGET_DIR ?= target
DIST_PROFILE ?= dist
SELECTOR ?= t
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
export EMACS SELECTOR

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
SUFFIX := $(if $(filter Darwin,$(shell uname)),dylib,so)
MODULE := lisp/llm-test-module-$(VERSION).$(SUFFIX)
BATCH := $(EMACS) -Q --batch -L lisp
PYTHON_TOOLS := $(CARGO_TARGET_DIR)/python
NODE_TOOLS := test/page/node_modules/.bin
# MELPA has another llm-test, with which package.el would upgrade a package of that name.
PACKAGE_NAME := llm-test-ui
PACKAGE := $(PACKAGE_NAME)-$(VERSION)
SHELL_SCRIPTS := bin/llm-test src/child/warden.sh scripts/action scripts/action-emacs scripts/has-x \
  scripts/need test/action test/install

.PHONY: all emacs display packages test test-rust test-ert test-action test-install test-mcp test-report \
  lint lint-lisp lint-macos demo examples harmless mutants mutants-vertico mutants-company \
  bench bench-explorer bench-report soak schemas dist clean

all: $(MODULE)

# A running Emacs may have the old module loaded, so it is replaced by rename.
$(MODULE): Cargo.toml Cargo.lock $(shell find src -type f)
	$(CARGO) build --release --locked --target-dir $(CARGO_TARGET_DIR)
	cp $(CARGO_TARGET_DIR)/release/libllm_test_module.$(SUFFIX) $@.new
	mv $@.new $@

emacs:
	@scripts/need emacs

packages: emacs
	@scripts/need git magit vertico company which-key compat markdown-mode libfaketime less
	@scripts/need emacs-x xvfb fonts-dejavu posframe

display: emacs
	@if scripts/has-x; then scripts/need xvfb fonts-dejavu; \
	  else echo "$(EMACS) has no X with Cairo, so the graphical tests are skipped."; fi

test: test-rust test-ert

test-rust:
	@scripts/need ps perl
	$(CARGO) test --locked --quiet

# The files run side by side, and each prints its output in one piece.
test-ert: display all
	@scripts/need ps perl git libfaketime
	@ls -S test/*-test.el | xargs -n 1 -P $(JOBS) sh -c \
	  'output=$$($(BATCH) -L test -l "$$0" \
	     --eval "(ert-run-tests-batch-and-exit (quote $$SELECTOR))" 2>&1); \
	   status=$$?; printf "%s\n" "$$output"; exit $$status'

test-action: emacs all
	test/action

test-install: emacs all
	test/install

$(PYTHON_TOOLS)/ready: test/requirements.txt
	@scripts/need python3-venv
	python3 -m venv --clear $(PYTHON_TOOLS)
	$(PYTHON_TOOLS)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

test-mcp: emacs all $(PYTHON_TOOLS)/ready
	$(PYTHON_TOOLS)/bin/python test/official_client.py

$(NODE_TOOLS)/biome: test/page/package-lock.json
	@scripts/need npm
	npm ci --prefix test/page --silent --no-audit --no-fund
	touch $@

test-report: display all $(NODE_TOOLS)/biome
	@scripts/need chromium
	node --test --test-concurrency=1 test/page/*.test.js

lint: lint-lisp $(PYTHON_TOOLS)/ready $(NODE_TOOLS)/biome
	@scripts/need dash busybox
	for script in $(SHELL_SCRIPTS); do dash -n $$script && busybox sh -n $$script || exit; done
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
	$(PYTHON_TOOLS)/bin/ruff check --quiet --no-cache test
	$(PYTHON_TOOLS)/bin/ruff format --check --quiet --no-cache test
	$(NODE_TOOLS)/biome ci --error-on-warnings --colors=off
	$(NODE_TOOLS)/tsc --project test/page

lint-lisp: emacs
	@scripts/need package-lint
	$(BATCH) -L test -L examples -l scripts/lint.el

# Needs Rust's library for the target. Nothing is linked, so `true` stands in for the C compiler.
lint-macos:
	CC_aarch64_apple_darwin=true AR=true \
	  $(CARGO) clippy --locked --all-targets --target aarch64-apple-darwin -- -D warnings

demo: emacs all
	@$(BATCH) -L examples -l examples/demo.el

examples: packages all
	LLM_TEST_MODE=$${LLM_TEST_MODE:-replay} \
	  $(BATCH) -l examples/examples.el \
	  --eval "(ert-run-tests-batch-and-exit '$(SELECTOR))"

harmless: packages all
	@$(BATCH) -L examples -l examples/harmless.el

# The scripts are as the model left them, so some mutants are unchecked; there must not be more.
mutants: emacs all
	cd examples/steep && LLM_TEST_MUTANTS=all \
	  $(EMACS) -Q --batch -L ../../lisp -l llm-test -f llm-test-mutate 2>&1 \
	  | awk '{ print } /^mutants: / { is_good = $$2 >= 45 && $$4 <= 4 } END { exit !is_good }'

mutants-vertico mutants-company: mutants-%: packages all
	LLM_TEST_MUTATE=$$(echo /usr/share/emacs/site-lisp/elpa-src/$*-[0-9]*/$*.el) \
	  $(BATCH) -l examples/examples.el -f llm-test-mutate

bench: packages all
	@$(BATCH) -L test -l test/bench.el -f bench-ratios

# OTHER is a checkout of another release, in which `make` has run.
bench-explorer: packages all
	@$(BATCH) -L test -l test/bench.el -f bench-explorer-beside-another

bench-report: packages all $(NODE_TOOLS)/biome
	@scripts/need chromium
	LLM_TEST_REPORT_DIR=$(CARGO_TARGET_DIR)/report $(MAKE) examples
	node test/page/bench.js $(CARGO_TARGET_DIR)/report

soak: emacs all
	@$(BATCH) -L test -l test/bench.el -f bench-soak

schemas: emacs
	WRITE_SCHEMAS=1 $(BATCH) -L test -l test/settings-test.el \
	  --eval '(ert-run-tests-batch-and-exit "manual-has")'
	WRITE_SCHEMAS=1 $(CARGO) test --locked --quiet --lib json_schema

# With BUILT_IN=1 the package has the module in place of its source, for systems like this one.
# Nobody who installs that waits for the build, so all of it is optimised.
dist:
	$(if $(BUILT_IN),$(CARGO) build --profile $(DIST_PROFILE) --locked --target-dir $(CARGO_TARGET_DIR))
	rm -rf dist
	mkdir -p dist/$(PACKAGE)
	cp -R bin lisp/llm-test*.el lisp/probe lisp/schemas README.md LICENSE dist/$(PACKAGE)
ifdef BUILT_IN
	cp $(CARGO_TARGET_DIR)/$(DIST_PROFILE)/libllm_test_module.$(SUFFIX) dist/$(PACKAGE)/$(notdir $(MODULE))
else
	cp -R src Cargo.toml Cargo.lock dist/$(PACKAGE)
endif
	rm -f dist/$(PACKAGE)/llm-test-autoloads.el dist/$(PACKAGE)/probe/*.elc
	echo '(define-package "$(PACKAGE_NAME)" "$(VERSION)" "Plain-language tests of what a user sees" (quote ((emacs "28.1"))))' \
	  > dist/$(PACKAGE)/$(PACKAGE_NAME)-pkg.el
	tar -C dist --format=ustar -cf dist/$(PACKAGE).tar $(PACKAGE)
	rm -r dist/$(PACKAGE)

clean:
	rm -rf dist lisp/.probe-cache lisp/*.elc lisp/probe/*.elc lisp/*.$(SUFFIX) $(CARGO_TARGET_DIR)
