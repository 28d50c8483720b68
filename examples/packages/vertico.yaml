group: vertico
requires: [vertico]
files:
  docs/guide.txt: Read me first.
  docs/index.txt: All the pages.
init: |
  (switch-to-buffer "work")
  (vertico-mode)
  (defun pick-fruit (fruit)
    (interactive
     (list (completing-read
            "Fruit: " '("cherry" "blueberry" "fig" "banana" "blackberry" "apple"))))
    (insert (format "Picked <%s>\n" fruit)))
  (global-set-key (kbd "C-c f") #'pick-fruit)
setup: |
  C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
  After every key the minibuffer holds the count, the prompt and the input on one row, with
  the cursor at its end, and then just the candidates, one to a row at the left edge. It is
  as tall as the first list needs. The count looks like the prompt. Only the chosen row is
  highlighted, across the window. Once a part of a name is typed, that part of each
  candidate is coloured, the next letter is marked, and the rest is plain. The buffer does
  not change until a pick, which leaves the minibuffer empty and the cursor below the
  inserted line.
tests:
  - name: first candidates
    description: |
      Press C-c f. The fruits are listed by length and then alphabetically: fig, apple,
      banana, cherry, blueberry, blackberry. fig is highlighted, and the count reads 1/6.
  - name: narrow and pick
    description: |
      Press C-c f and type "b", which leaves three fruits, and "l". Only blueberry and
      blackberry remain, at 1/2, and the input is plain. C-n moves the highlight to
      blackberry, at 2/2, and RET picks it.
  - name: last and first
    description: |
      Press C-c f. M-> highlights the last candidate, with the count 6/6. C-p
      highlights blueberry, at 5/6. M-< goes back to fig, at 1/6. The list stays
      the same, and no highlight lingers.
  - name: insert a candidate
    description: |
      Press C-c f, type "ch" and press TAB. The input becomes a plain "cherry", the prompt
      stays open at 1/1 with cherry highlighted below it, and nothing has been picked yet.
  - name: keep the input
    description: |
      Press C-c f and type "ban", so that banana is highlighted, at 1/1, and the input is
      not. M-RET picks the input "ban" itself, not the candidate.
  - name: history comes first
    description: |
      Type "ch" at the prompt and pick cherry. Press C-c f again: cherry is now listed first,
      above fig, and is highlighted, at 1/6. The others keep their order.
  - name: open a file
    description: |
      Press C-x C-f. The input ~/ is highlighted instead of a candidate, and the count starts
      with *. Type "do": the highlight moves to docs/, at 1/1. Press TAB to enter the folder.
      The input ~/docs/ is highlighted, at */2, and just guide.txt and index.txt are listed.
      C-n moves the highlight to guide.txt, at 1/2, and then to index.txt, at 2/2.
      Press RET; the file opens and shows just "All the pages."
