EMACS ?= emacs
LLM_TEST ?= ../llm-test
RUN = $(EMACS) -Q --batch -L $(LLM_TEST)/lisp -l llm-test

.PHONY: ui-test ui-prune

# Replays llm-tests/, and records the tests that are new if LLM_TEST_MODEL is set.
ui-test:
	$(RUN) -f ert-run-tests-batch-and-exit

ui-prune:
	$(RUN) -f llm-test-prune-recordings
