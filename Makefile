EMACS ?= emacs
CARGO ?= cargo
CARGO_TARGET_DIR ?= target

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
SUFFIX := $(if $(filter Darwin,$(shell uname)),dylib,so)
MODULE := lisp/llm-test-module-$(VERSION).$(SUFFIX)

.PHONY: all
all: $(MODULE)

# A running Emacs may have the old module loaded, so it is replaced by rename.
$(MODULE): Cargo.toml Cargo.lock $(shell find src -type f)
	$(CARGO) build --release --locked --target-dir $(CARGO_TARGET_DIR)
	cp $(CARGO_TARGET_DIR)/release/libllm_test_module.$(SUFFIX) $@.new
	mv $@.new $@
