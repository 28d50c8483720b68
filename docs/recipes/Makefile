LLM_TEST ?= ../llm-test
# With Eask or Eldev, make this `eask exec` or `eldev exec`.
UI_PREFIX ?=
# The folders of dependencies that no package manager has installed, such as ../dash.el
LOAD_PATH ?=
RUN = $(UI_PREFIX) $(LLM_TEST)/bin/llm-test

.PHONY: ui-test ui-explore ui-prune

# Replays llm-tests/, and records the tests that are new if LLM_TEST_MODEL is set.
ui-test:
	$(RUN) run $(addprefix -L ,$(LOAD_PATH))

ui-explore:
	$(RUN) explore $(addprefix -L ,$(LOAD_PATH))

ui-prune:
	$(RUN) prune
