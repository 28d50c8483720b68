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
setup: C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
tests:
  - name: first candidates
    description: |
      Press C-c f. The fruits are listed by length and then alphabetically: fig, apple,
      banana, cherry, blueberry, blackberry. fig is highlighted, and the count reads 1/6.
  - name: narrow and pick
    description: |
      Press C-c f and type "bl". Only blueberry and blackberry remain. C-n highlights
      blackberry, and RET picks it.
  - name: last and first
    description: |
      Press C-c f. M-> highlights the last candidate, with the count 6/6. C-p
      highlights blueberry. M-< goes back to fig.
  - name: insert a candidate
    description: |
      Press C-c f, type "ch" and press TAB. The input becomes "cherry", the prompt
      stays open, and nothing has been picked yet.
  - name: keep the input
    description: |
      Press C-c f and type "ban", so that banana is highlighted. M-RET picks the
      input "ban" itself, not the candidate.
  - name: history comes first
    description: |
      Pick cherry. Press C-c f again: cherry is now listed first, above fig, and is highlighted.
  - name: open a file
    description: |
      Press C-x C-f, type "do" and press TAB to enter the folder docs. guide.txt and
      index.txt are listed. Move to index.txt and press RET; the file opens and shows "All the pages."
