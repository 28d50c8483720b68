group: fringe
display: graphical
allow-eval: false
files:
  teas.txt: |
    Sencha
    Oolong
    Assam
init: |
  (defun flag-line ()
    (interactive)
    (overlay-put (make-overlay (line-beginning-position) (line-end-position)) 'before-string
                 (propertize "!" 'display '(left-fringe right-triangle error))))
  (global-set-key [f5] #'flag-line)
  (global-set-key [f6] (lambda () (interactive) (remove-overlays)))
  (find-file "~/teas.txt")
setup: teas.txt is open, with three teas.
tests:
  - name: flag
    description: |
      Go to Oolong and press F5. A right-triangle appears in the fringe beside Oolong, and beside
      no other tea. F6 removes it.
