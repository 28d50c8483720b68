group: org
files:
  plan.org: |
    #+STARTUP: showall
    * Inbox
    ** Call the plumber
    The tap drips.
    ** Buy paint
    * House
    ** Fix the gate
    * Shopping [0/2]
    - [ ] bread
    - [ ] butter
init: |
  (find-file "plan.org")
  (setq org-refile-targets '((nil :maxlevel . 1)))
setup: plan.org is open, fully unfolded.
tests:
  - name: fold
    description: |
      Press TAB on the heading Inbox. It folds to "Inbox...", which hides its entries.
      A second TAB shows "Call the plumber" and "Buy paint" but not "The tap drips.",
      and a third shows that too.
  - name: refile
    description: |
      Press C-c C-w on "Buy paint" and choose House. The entry leaves Inbox and is
      now the last one under House, after "Fix the gate".
  - name: todo states
    description: |
      Press C-c C-t on "Fix the gate" three times. It becomes TODO, then DONE, and then has no keyword.
  - name: move a subtree
    description: |
      Press M-<down> on "Call the plumber". It moves below "Buy paint" together with
      its text, and the cursor stays on it.
  - name: checkbox
    description: |
      Press C-c C-c on the item bread. Its box is ticked, butter's is not, and the heading counts [1/2].
  - name: table
    description: |
      At the end of the buffer type "|tea|price" and press TAB, then type "darjeeling",
      TAB, "4" and TAB. The table is aligned: the first row is padded to the width of "darjeeling".
  - name: demote
    description: |
      Press M-<right> on "Buy paint". It gets three stars, while "Call the plumber" keeps two.
      M-<left> brings it back to two.
