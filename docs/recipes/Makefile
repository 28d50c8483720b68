# With Eask or Eldev, this is `eask emacs` or `eldev emacs`.
EMACS ?= emacs
LLM_TEST ?= ../llm-test
# The folders of dependencies that package-install has not installed, such as ../dash.el
LOAD_PATH ?=
RUN = $(EMACS) -Q --batch -f package-initialize $(addprefix -L ,$(LOAD_PATH)) -L $(LLM_TEST)/lisp -l llm-test

.PHONY: ui-test ui-explore ui-prune

# Replays llm-tests/, and records the tests that are new if LLM_TEST_MODEL is set.
ui-test:
	$(RUN) -f ert-run-tests-batch-and-exit

ui-explore:
	$(RUN) -f llm-test-explore

ui-prune:
	$(RUN) -f llm-test-prune-recordings
