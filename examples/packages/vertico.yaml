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
setup: Vertico is on. C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
tests:
  - name: first candidates
    description: |
      Press C-c f. The fruits are listed below the prompt, the shortest first. The first is
      highlighted, and the count reads 1/6.
  - name: narrow and pick
    description: |
      Press C-c f and type "bl". Only blueberry and blackberry remain. C-n moves the highlight
      to blackberry, and RET picks it.
  - name: last and first
    description: |
      Press C-c f. M-> highlights the last fruit, C-p the one above it, and M-< the first.
  - name: insert a candidate
    description: |
      Press C-c f, type "ch" and press TAB. The input becomes "cherry", and the prompt stays open.
  - name: keep the input
    description: |
      Press C-c f and type "ban", so that banana is highlighted. M-RET picks the input "ban"
      itself, not the candidate.
  - name: history comes first
    description: |
      Pick cherry. At the next C-c f it is listed first, and the others keep their order.
  - name: open a file
    description: |
      Press C-x C-f, type "do" and press TAB to enter docs/. Its two files are listed, and the
      input is highlighted. Move to index.txt with C-n. RET opens it.
