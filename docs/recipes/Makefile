EMACS ?= emacs
# With Eask or Eldev, make this `eask emacs` or `eldev emacs`. Do not put those in EMACS, which both tools read.
UI_EMACS ?= $(EMACS)
LLM_TEST ?= ../llm-test
# The folders of dependencies that package-install has not installed, such as ../dash.el
LOAD_PATH ?=
RUN = $(UI_EMACS) -Q --batch -f package-initialize $(addprefix -L ,$(LOAD_PATH)) -L $(LLM_TEST)/lisp -l llm-test

.PHONY: ui-test ui-explore ui-prune

# Replays llm-tests/, and records the tests that are new if LLM_TEST_MODEL is set.
ui-test:
	$(RUN) -f ert-run-tests-batch-and-exit

ui-explore:
	$(RUN) -f llm-test-explore

ui-prune:
	$(RUN) -f llm-test-prune-recordings
