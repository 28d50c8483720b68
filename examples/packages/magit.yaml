group: magit
requires: [magit]
files:
  .gitconfig: |
    [user]
      name = Tester
      email = tester@example.org
    [init]
      defaultBranch = main
  repo/fruit.txt: |
    apple
    banana
    cherry
    date
    elder
    fig
    grape
    hazel
    iceberg
    juniper
    kiwi
    lemon
  repo/notes.txt: |
    buy tea
init: |
  (setq default-directory (expand-file-name "~/repo/"))
  (call-process-shell-command
   "git init -q && git add fruit.txt && git commit -qm 'List the fruit' &&
    git add notes.txt && git commit -qm 'Start the notes' && git branch topic HEAD~ &&
    sed -i -e s/apple/apricot/ -e s/lemon/lime/ fruit.txt && echo idea > draft.txt")
  (magit-status-setup-buffer default-directory)
setup: |
  Magit's status buffer is open. fruit.txt has two unstaged hunks (apricot and
  lime), and draft.txt is untracked.
mask:
  - '\b[0-9a-f]{7,40}\b'
  - '\s+\d+ (second|minute)s?'
  - '\w{3} \w{3} +\d+ [\d:]{8} \d{4} [-+]\d{4}'
tests:
  - name: expand a file
    description: |
      Move to fruit.txt under the unstaged changes. Its diff is hidden. TAB shows
      both hunks, with +apricot and +lime, and a second TAB hides them again.
  - name: stage a hunk and commit
    description: |
      Expand fruit.txt, move to its first hunk and press s. The apricot hunk is
      now under "Staged changes" and the lime hunk still under "Unstaged changes".
      Press c c, write the message "Prefer apricots" and finish with C-c C-c.
      The status buffer then shows that message on its Head line, and nothing is staged.
  - name: stage and unstage a new file
    description: |
      Press s on draft.txt. It moves from "Untracked files", which disappears, to
      "Staged changes" as a new file. Press u on it there, and it is untracked again.
  - name: discard asks first
    description: |
      Press k on fruit.txt. Magit asks whether to discard the changes. Answer n, and
      the file is still listed as modified. Do it again and answer y, and the
      "Unstaged changes" section is gone.
  - name: switch branch
    description: |
      Press b. A menu with a "Checkout" group opens. Press b again and choose the
      branch topic. The Head line then shows topic with the message "List the fruit".
  - name: log
    description: |
      Press l l. The log lists "Start the notes" above "List the fruit". Press n,
      and the highlight moves to "List the fruit". RET shows that commit, whose diff adds banana.
  - name: stash
    description: |
      Press z z and name the stash "half done". A "Stashes" section appears, and
      the unstaged changes are gone.
  - name: refresh
    description: |
      Create ~/repo/later.txt with Lisp. The status buffer does not list it.
      After g it does, under "Untracked files (2)".
